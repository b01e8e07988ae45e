"""Work follows what was added, not what the workspace holds. Statements and jobs are counted, never seconds."""

from types import SimpleNamespace

import pytest
from drawing import saved, typed
from in_process import Inline, inline_runtime, offline, run

from unbinder.execution.workers import WorkerFailure, Workers
from unbinder.export.document_tables import fields_table
from unbinder.payload import from_json
from unbinder.pipeline import coding, tasks
from unbinder.pipeline import run as pipeline
from unbinder.pipeline.stages import RANKING
from unbinder.records.codes import Suggestion
from unbinder.records.labels import PageLabel
from unbinder.workspace import Workspace, files
from unbinder.workspace.results import COLLECTION


def add(ws, *paths):
    return run(ws, *paths, encoders=offline)


def letters(folder, numbers):
    text = "Reference: {0}\n\nThe officers searched the garage at number {0} before noon."
    return [saved(typed(text.format(number)), folder / f"{number}.pdf") for number in numbers]


def refresh(ws, executor=None, cores=1):
    pipeline.refresh(ws, inline_runtime(executor, offline, cores))


def test_adding_a_file_takes_as_many_statements_and_records_however_many_there_are(tmp_path, monkeypatch):
    def statements(held):
        with Workspace(tmp_path / f"ws{held}") as ws:
            # Forms keep note of the files that they were learned from, which are as many as the sample at most.
            ws.settings = ws.settings.model_copy(update={"fields": ws.settings.fields.model_copy(update={"sample": 5})})
            add(ws, *letters(tmp_path / "held", range(held)))
            seen = []
            ws.db.set_trace_callback(seen.append)
            monkeypatch.setattr(files, "from_json", lambda kind, text: seen.append(text) or from_json(kind, text))
            add(ws, *letters(tmp_path / "new", [999]))
        return len([statement for statement in seen if "page_text_" not in statement])

    # Among a dozen letters or fewer, their common wording is rare enough for a few to be compared as copies.
    assert statements(15) == statements(40)


@pytest.fixture
def scored(monkeypatch):
    """Scores that follow from the text, in place of a trained model's."""

    def suggest(texts, embed):
        return (Suggestion({"Search": sum(text.encode()) % 17 / 17}) for text in texts)

    monkeypatch.setattr(coding, "_code_model", lambda *_: SimpleNamespace(suggest=suggest))
    monkeypatch.setattr(coding, "RANKED_FOR_EACH_CODE", 2)


def test_a_ranking_that_was_kept_up_is_the_one_that_would_be_made_afresh(tmp_path, scored):
    def afresh(ws):
        ws.results.discard(COLLECTION)
        refresh(ws)
        return ws.results.get(RANKING, COLLECTION)

    with Workspace(tmp_path / "ws") as ws:
        with ws.models.publish("codes"):
            pass
        paths = letters(tmp_path, range(9))
        for batch in (paths[:6], paths[6:]):
            add(ws, *batch)
        kept = ws.results.get(RANKING, COLLECTION)
        assert kept == afresh(ws) and (len(kept.shuffled), len(kept.likeliest["Search"])) == (9, 2)

        best = ws.pages.document(kept.likeliest["Search"][0]).pages[0]
        ws.files.remove(ws.files.get(best.fileid))
        add(ws, *letters(tmp_path, [20]))
        kept = ws.results.get(RANKING, COLLECTION)
        assert kept == afresh(ws) and best.docid not in kept.shuffled

        ws.labels.add([PageLabel(list(ws.page_ids())[1], None, False)], "test")
        refresh(ws)
        kept = ws.results.get(RANKING, COLLECTION)
        assert kept == afresh(ws) and len(kept.shuffled) == 8


def test_fields_read_in_workers_are_those_read_here_even_if_one_is_lost(tmp_path, monkeypatch):
    def again(ws, executor):
        ws.db.execute("DELETE FROM results WHERE stage = 'fields'")
        ws.db.execute("DELETE FROM finished WHERE stage = 'fields'")
        refresh(ws, executor, cores=2)
        return list(fields_table(ws).rows)

    monkeypatch.setattr(tasks, "PAGES_IN_A_JOB", 1)
    monkeypatch.setattr(tasks, "MOST_JOBS_OUT", 2)
    with Workspace(tmp_path / "ws") as ws, Workers(2, 60) as workers:
        add(ws, *letters(tmp_path, range(10)))
        here, losing = list(fields_table(ws).rows), Inline(lambda job: WorkerFailure("its worker died"))
        assert [row[4] for row in here] == list(map(str, range(10)))
        assert again(ws, workers) == again(ws, losing) == here
        assert len(losing.jobs) == 10
