"""Commands and their workers, killed at seeded moments."""

import signal
from collections import Counter
from itertools import count
from random import Random

from faults.commands import KILLS, Moment, assert_tidy, files_in

from unbinder.workspace import Workspace

FEW = ("Reading pages", "Finding documents", "Publishing", "Writing")


def page_labels(place):
    with Workspace(place / "ws") as ws:
        return ws.labels.pages()


def results_of(place):
    with Workspace(place / "ws") as ws:
        return list(map(ws.parsed, ws.page_ids())), ws.pages.ledger()


def test_commands_killed_in_every_stage_end_with_the_same_exports(job, tmp_path):
    random, killed, labels = Random(0), Counter(), page_labels(job.calm)
    for place in (tmp_path / str(number) for number in count()):
        acknowledged = False
        for arguments, steps in zip(job.commands(place), job.steps, strict=True):
            for stage in (stage for stage in steps if KILLS > 1 or stage in FEW or len(steps) == 1):
                moment = Moment(stage, random.randint(1, steps[stage]))
                killed[arguments[0], stage] += job.start(arguments, moment).ended().status == -signal.SIGKILL
                # A file that can be seen is whole.
                shown = {name: data for name, data in files_in(place / "exports").items() if "/." not in name}
                assert shown.items() <= job.exports.items(), moment
                if arguments[0] != "run" or acknowledged:
                    assert page_labels(place) in ([labels] if acknowledged else [labels, {}]), moment
            job.complete(arguments)
            acknowledged |= arguments[0] == "labels"
        assert files_in(place / "exports") == job.exports
        assert_tidy(place / "ws")
        if sum(times for (command, _), times in killed.items() if command == "run") >= KILLS:
            break
    print(f"Kills: {dict(killed)}")
    assert {("run", "Reading pages"), ("labels", "Opening"), ("train", "Publishing")} <= set(+killed)


def test_a_run_whose_worker_is_killed_loses_no_page(job, tmp_path):
    random, killed = Random(0), 0
    for place in (tmp_path / str(number) for number in count()):
        first = job.commands(place)[0]
        # A page that is in hand at three deaths is rightly failed, so all of them come before its second turn.
        steps = random.sample(range(1, job.steps[0]["Reading pages"] // 2), min(KILLS, 10))
        moments = [
            Moment("Indexing files", 1, "worker"),
            *(Moment("Reading pages", s, "worker") for s in sorted(steps)),
        ]
        killed += (now := job.complete(first, *moments).workers_killed)
        assert results_of(place) == results_of(job.calm)
        assert now
        if killed >= KILLS:
            break
    print(f"Workers killed: {killed}")
