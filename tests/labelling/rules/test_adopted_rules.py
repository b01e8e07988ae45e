import pytest
from drawing import saved, typed

from unbinder.errors import UnbinderError
from unbinder.records.labels import PageLabel
from unbinder.workspace import Workspace
from unbinder_serving import api

WHEN_THE_VESSEL_CHANGES = r"pages: [{starts_document: true, changes: 'vessel: (\w+)', adopt: true}]"


@pytest.fixture
def ws(tmp_path):
    texts = ["Log, vessel: Heron", "Vessel: HERON", "A sketch", "Log, vessel: Tern", "Vessel: Gull", "Vessel: Gull"]
    with Workspace(tmp_path / "ws") as ws:
        api.run(ws, [saved(typed(*texts), tmp_path / "logs.pdf")], workers=1)
        yield ws


def documents(ws, rules):
    (path := ws.root.parent / "mine.yaml").write_text(rules)
    api.try_rules(ws, path)
    api.apply(ws)
    return [(document.type, len(document.pages)) for document in ws.documents()]


def test_a_document_starts_when_a_value_changes_but_only_once_the_rule_is_adopted(ws):
    assert documents(ws, WHEN_THE_VESSEL_CHANGES.replace(", adopt: true", "")) == [("unknown", 6)]
    assert documents(ws, WHEN_THE_VESSEL_CHANGES) == [("unknown", 3), ("unknown", 1), ("unknown", 2)]


def test_what_an_adopted_rule_decides_is_no_persons_check(ws):
    rules = "pages: [{type: log, starts_document: true, text: '^log', adopt: true}]"
    assert documents(ws, rules) == [("log", 3), ("log", 3)]
    assert not any(row.verdict.labelled for row in ws.pages.with_status("ok"))
    assert not ws.labels.pages()


def test_a_rule_that_contradicts_a_label_is_not_adopted(ws):
    ws.labels.add([PageLabel(list(ws.page_ids())[1], None, True)], "test")
    with pytest.raises(UnbinderError, match=r"page rule 1 cannot be adopted.* page 2 of logs\.pdf"):
        documents(ws, WHEN_THE_VESSEL_CHANGES)
    assert not (ws.root / "rules.yaml").exists()


def test_a_later_label_outranks_an_adopted_rule(ws):
    documents(ws, WHEN_THE_VESSEL_CHANGES)
    ws.labels.add([PageLabel(list(ws.page_ids())[4], None, False)], "test")
    api.apply(ws)
    assert [len(document.pages) for document in ws.documents()] == [3, 3]
