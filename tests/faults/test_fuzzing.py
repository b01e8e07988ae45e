"""Whatever is done to their input, our parsers give a result or an UnbinderError. UNBINDER_FUZZ sets the rounds."""

import json
import os
import re
import signal
import zipfile
from contextlib import suppress
from pathlib import Path
from random import Random

import pytest
import yaml
from faults import bombs
from faults.mutation import mutated, with_another_value, with_other_bytes
from faults.released import unpack_release

from unbinder.config import Settings
from unbinder.config.dataset import DatasetSettings
from unbinder.config.layex import LayexSettings
from unbinder.errors import UnbinderError
from unbinder.execution.workers import Workers
from unbinder.export.archive import restore_archive
from unbinder.export.hocr_files import HOCR_FOOT, HOCR_HEAD, page_to_hocr
from unbinder.extract.dataset.calculated import Dataset
from unbinder.labelling.label_export import write_label_sheets
from unbinder.labelling.rules.workspace_rules import WorkspaceRules
from unbinder.layex.sources import sheet_sources
from unbinder.layex.tidy import check_settings, tidy_grid
from unbinder.payload import key_of
from unbinder.pipeline.parse import parse_file
from unbinder.queries.stored import document_facts
from unbinder.user_regex import UserRegex
from unbinder.workspace import Workspace
from unbinder_serving import api

ROUNDS = int(os.environ.get("UNBINDER_FUZZ", 25))
HANG_SECONDS = 10
"""Of the processor's time."""
CONFIGS = Path(__file__).parents[2] / "configs"
PATTERNS = (
    "HEAD DATA+ FOOT",
    "(?<header>.+$)(?<row>(?<key>v)[e|s]{1,3}?.*$)+(/TOTAL/.*$)?",
    "(()(S+$))(()(/^YEAR/E*$)+())()",
)
RULES = (
    'any(mentions("invoice", "to(tal|p)s?"), not checked("Firearms")) and field("Date") >= 2020-12-31',
    'column("Qty", "Amount") of "items" < 18.5 or all(field("Bill to") matches "^[a-z]{2,}", field("To") != "x")',
)


class Hang(BaseException):
    pass


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return unpack_release(tmp_path_factory.mktemp("release"))


@pytest.fixture(scope="module")
def ws(release):
    with Workspace(release / "ws") as ws:
        yield ws


def fuzz(path, damaged, parse):
    """The input that fails is left at `path`."""

    def hang(*_):
        raise Hang

    signal.signal(signal.SIGVTALRM, hang)
    accepted = 0
    for seed in range(ROUNDS):
        content = damaged(Random(seed))
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        signal.setitimer(signal.ITIMER_VIRTUAL, HANG_SECONDS)
        try:
            with suppress(UnbinderError):
                parse(path)
                accepted += 1
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    assert accepted, "the damage never got past the first check"


def damaged_yaml(tree):
    text = yaml.safe_dump(tree, default_flow_style=None)
    return lambda random: (
        mutated(text, random) if random.random() < 0.4 else yaml.safe_dump(with_another_value(tree, random))
    )


def test_hocr(ws, tmp_path):
    pages = [HOCR_HEAD + page_to_hocr(ws.parsed(page), "scan.tif") + HOCR_FOOT for page in ws.page_ids()]

    def parse(path):
        for page in parse_file(path):
            assert not re.match(r"\w+(Error|Exception|Iteration)|error:", page.reading.reason), page.reading.reason

    fuzz(tmp_path / "page.hocr", lambda random: mutated(random.choice(pages), random), parse)


def test_archives(release, tmp_path):
    with zipfile.ZipFile(release / "archive.zip") as archive:
        members = {name: archive.read(name) for name in archive.namelist()}

    def damaged(random):
        name = random.choice(list(members))
        if name.endswith(".json"):
            changed = json.dumps(with_another_value(json.loads(members[name]), random))
        else:
            changed = with_other_bytes(members[name], random)
        with zipfile.ZipFile(tmp_path / "made.zip", "w") as archive:
            for each, content in (members | {name: changed}).items():
                archive.writestr(each, content)
        return (tmp_path / "made.zip").read_bytes()

    fuzz(tmp_path / "archive.zip", damaged, lambda path: restore_archive(path, tmp_path / "restored.pdf"))


def test_rules(ws, tmp_path):
    pages = list(ws.page_ids())[:3]

    def parse(path):
        book = WorkspaceRules(ws, path)
        book.guesses("types", book.page_votes(pages)["types"])
        book.line_votes(ws.parsed(pages[0]))

    fuzz(tmp_path / "rules.yaml", damaged_yaml(yaml.safe_load((CONFIGS / "rules-example.yaml").read_text())), parse)


def test_label_sheets_and_what_is_made_of_those_that_are_accepted(ws, release, tmp_path):
    sheets = [path.read_text() for path in sorted((release / "labels").iterdir())]
    rows = [line.split(",") for line in sheets[2].splitlines()]
    cells = ("".join(f'<c t="inlineStr"><is><t>{cell}</t></is></c>' for cell in row) for row in rows)
    sheet = "".join(f"<row>{row}</row>" for row in cells)

    def damaged(random):
        if random.random() < 0.8:
            return mutated(random.choice(sheets), random)
        return (
            bombs.xlsx(mutated(sheet, random)) if random.random() < 0.5 else with_other_bytes(bombs.xlsx(sheet), random)
        )

    fuzz(tmp_path / "labels.csv", damaged, lambda path: api.import_labels(ws, path, "fuzz"))
    api.export(ws, "csv", tmp_path / "export")
    for name in write_label_sheets(ws, tmp_path / "sheets"):
        api.import_labels(ws, tmp_path / "sheets" / f"{name}.csv", "fuzz")


def test_layex_patterns(tmp_path):
    (table := tmp_path / "table.csv").write_text("Item,2020,2021\nPens,1,2\nInk,3,\nTotal,4,2\n")
    (source,) = sheet_sources(table)

    def parse(path):
        tidy_grid(source.grid, LayexSettings(patterns=[path.read_text()], default_patterns=False))

    fuzz(tmp_path / "pattern", lambda random: mutated(random.choice(PATTERNS), random), parse)


def test_calculated_fields(ws, tmp_path):
    facts = document_facts(ws, list(ws.documents())[1])

    def damaged(random):
        return yaml.safe_dump({"calculated": {"answer": mutated(random.choice(RULES), random)}})

    fuzz(
        tmp_path / "dataset.yaml", damaged, lambda path: Dataset(DatasetSettings.from_yaml(path)).row("invoice", facts)
    )


def test_settings(release, tmp_path):
    given = yaml.safe_load((CONFIGS / "dataset-child-present.yaml").read_text()) | {
        "index": {"metadata": [r"(?P<year>\d{4})"], "continuations": ["part [2-9]"]},
        "layex": {"patterns": [{"pattern": PATTERNS[2], "roles": {1: "header"}}], "entities": {"SUM": "summe.*"}},
        "regions": {"patterns": {"total": r"\btotal\b"}, "crf": {"grid": {"l2": [0.1, 1]}}},
    }

    def parse(path):
        settings = Settings.from_yaml(path)
        check_settings(settings.layex)
        Dataset(settings.dataset)
        key_of(settings)

    fuzz(tmp_path / "unbinder.yaml", damaged_yaml(Settings().model_dump(mode="json") | given), parse)


LAUGHS = "a0: &a0 {x: 1}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: [{f'*a{n},' * 9}]}}\n" for n in range(20))


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("run:\n  workers: 2024-13-45", "line 2: '2024-13-45' cannot be read; put it in single quotes"),
        ("run: {workers: !!bool 0}", "line 1"),
        ('reading: {languages: ["\\ud800"]}', "line 1"),
        ("index: {metadata: ['a{99999999999}']}", "too large a number"),
        ("run: " + "[" * 600, "nests too deep"),
        ("run: &run [*run]", "alias written out"),
        (LAUGHS, "alias written out"),
        ("run: {workers: 1000000000}", "run.workers"),
    ],
    ids=range(8),
)
def test_settings_that_once_crashed_or_hung_are_explained(tmp_path, text, said):
    (tmp_path / "unbinder.yaml").write_text(text)
    with pytest.raises(UnbinderError, match=said):
        Settings.from_yaml(tmp_path / "unbinder.yaml")


def test_an_endless_time_limit_is_no_limit(tmp_path):
    (tmp_path / "unbinder.yaml").write_text("run: {page_seconds: .inf}")
    with Workers(1, Settings.from_yaml(tmp_path / "unbinder.yaml").run.page_seconds) as workers:
        assert workers.call(abs, -1) == 1


def test_a_pattern_that_calls_itself_without_end_is_refused():
    with pytest.raises(UnbinderError, match="takes too long"):
        UserRegex("(?R)").spans("text")


def test_a_box_too_large_for_any_page_is_refused(ws, tmp_path):
    (tmp_path / "far.csv").write_text("file,page,x0,y0,x1,y1,label\npile.pdf,1,0,0,9,92.9e99,heading")
    with pytest.raises(UnbinderError, match=r"row 2: y1 .* too large"):
        api.import_labels(ws, tmp_path / "far.csv")
