import pytest
from in_process import Inline

from unbinder.execution.scheduling import Request, Submission, run_steps, side_by_side
from unbinder.execution.workers import Workers


def chain_of(name, count, log):
    """Each job waits for the one before."""
    results = []
    for number in range(count):
        yield Submission(Request(abs, -number), results.append)
        while len(results) <= number:
            yield None
    log.append((name, results))


def after(name, log, steps):
    while name not in dict(log):
        yield None
    yield from steps


@pytest.fixture(params=["here", "in workers"])
def executor(request):
    with Workers(2, 60) as workers:
        yield Inline() if request.param == "here" else workers


def test_lines_that_wait_for_results_and_for_each_other_all_end(executor):
    log = []
    last, second = after("second", log, chain_of("last", 2, log)), after("first", log, chain_of("second", 0, log))
    run_steps(executor, side_by_side(last, second, chain_of("first", 3, log)))
    assert log == [("first", [0, 1, 2]), ("second", []), ("last", [0, 1])]


def test_a_line_that_waits_lets_a_later_one_have_the_workers():
    def jobs(*numbers):
        return (number and Submission(Request(abs, number), print) for number in numbers)

    steps = side_by_side(jobs(1, None, 2), jobs(10, 20))
    assert [step.request.job for step in steps if step] == [1, 10, 2, 20]


def test_no_job_is_left_out_when_its_line_ends(executor):
    results = []
    run_steps(executor, (Submission(Request(abs, -number), results.append) for number in range(20)))
    assert sorted(results) == list(range(20))
