from itertools import count
from types import SimpleNamespace

import pytest
from drawing import saved, typed
from hypothesis import given
from hypothesis import strategies as st

from unbinder.errors import LimitExceeded, UnbinderError
from unbinder.records.labels import PageLabel
from unbinder.user_regex import UserRegex
from unbinder.workspace import Workspace
from unbinder.workspace.search import RegexSearch, all_hits, hit_boxes, known_type, search, search_regex
from unbinder_serving import api

TEXTS = (
    "The search warrant was served at noon.\nOfficers arrested two men in the café.",
    "A warrant to search the garage was refused.\nCase 19-004512 and case 20-118733 stay open.",
    "Use <b>bold</b> AND NOT italics.\n" + "\n".join(["filler words go on and on"] * 12) + "\nThe arrest came last.",
    "a" * 60 + "!",
)


@pytest.fixture(scope="module")
def ws(tmp_path_factory):
    folder = tmp_path_factory.mktemp("search")
    pdf = typed(*TEXTS)
    pdf[1].set_rotation(90)
    pdf[0].insert_text((72, 300), "informant", fontsize=12)
    pdf[0].draw_rect((68, 286, 140, 305), color=None, fill=(0, 0, 0))
    with Workspace(folder / "ws") as ws:
        api.run(ws, [saved(pdf, folder / "cases.pdf")], workers=1)
        kinds = ("Arrest report", "memo", "memo", "memo")
        ws.labels.add([PageLabel(page, kind, True) for page, kind in zip(ws.page_ids(), kinds, strict=True)], "test")
        api.refresh(ws)
        yield ws


def numbers(found):
    return sorted(hit.page.number for hit in found.hits)


@pytest.mark.parametrize(
    ("query", "pages"),
    [
        ("warrant SEARCH", [1, 2]),
        ('"search warrant"', [1]),
        ("“search warrant”", [1]),
        ('"search warr"*', [1]),
        ("arrest", [3]),
        ("arrest*", [1, 3]),
        ("cafe", [1]),
        ("19-004512", [2]),
        ("AND NOT", [3]),
        ("warrant OR italics", []),
        ("text:warrant", []),
        ("( warrant *", [1, 2]),
        ("informant", []),
        ("", []),
    ],
)
def test_a_query_is_words_phrases_and_prefixes_and_nothing_else(ws, query, pages):
    assert numbers(search(ws, query)) == pages


@given(st.text(st.sampled_from('"*^:()-+ \0\ud800“”awarnt') | st.characters(), max_size=20))
def test_no_query_is_a_syntax_error(ws, query):
    found = search(ws, query)
    assert found.total == len(found.hits)


def test_paging_and_the_type_filter_keep_the_total_right(ws):
    first, second = (search(ws, "warrant", offset=offset, limit=1) for offset in (0, 1))
    assert (first.total, sorted(numbers(first) + numbers(second))) == (2, [1, 2])
    filtered = search(ws, "warrant", known_type(ws, "arrest_report"))
    assert (filtered.total, numbers(filtered)) == (1, [1])
    with pytest.raises(UnbinderError, match="Arrest report, memo"):
        known_type(ws, "mmeo")


def test_a_snippet_is_plain_text_and_its_marks_point_at_the_matches(ws):
    (late,), (early,) = search(ws, "arrest came").hits, search(ws, "bold").hits
    assert [late.snippet[start:end] for start, end in late.marks] == ["arrest", "came"]
    assert late.snippet.startswith("…")
    assert early.snippet.startswith("Use <b>bold</b> AND")


@pytest.mark.parametrize(("query", "regex"), [("garage", False), (r"gar\w+", True)])
def test_a_hit_is_boxed_on_the_page_as_a_viewer_shows_it(ws, query, regex):
    page = typed(TEXTS[1])[0]
    page.set_rotation(90)
    drawn = page.search_for("garage")[0] * page.rotation_matrix
    (box,) = hit_boxes(ws, list(ws.page_ids())[1], query, regex)
    assert drawn.contains((box.cx, box.cy))


def test_a_pattern_is_counted_over_every_page_however_few_are_shown(ws):
    found = search_regex(ws, r"case \d\d-\d{6}|^officers", limit=1)
    assert (found.total, found.matches, found.documents, len(found.hits)) == (2, 3, 2, 1)
    assert (found.by_type, found.searched, found.complete) == ({"Arrest report": 1, "memo": 1}, 4, True)
    assert not search_regex(ws, "case", seconds=-1).complete


def test_a_pattern_searched_a_page_at_a_time_ends_with_the_same_counts(ws, monkeypatch):
    whole, going = search_regex(ws, "warrant|arrest", offset=1), RegexSearch("warrant|arrest")
    monkeypatch.setattr("unbinder.workspace.search.time", SimpleNamespace(monotonic=count().__next__))
    parts = [going.resume(ws, 1, 20, seconds=1) for _ in TEXTS]
    assert [(part.searched, part.total, part.complete) for part in parts[:2]] == [(1, 1, False), (2, 2, False)]
    assert parts[-1] == whole and len(whole.hits) == 2


def test_a_catastrophic_pattern_is_stopped(ws):
    with pytest.raises(LimitExceeded, match="too long"):
        search_regex(ws, r"^(a|aa)+$")


@pytest.mark.parametrize("pattern", ["a{999999999}", "((a{900}){900}){900}", "(?x)(a{400}) {400} ", "(", "a{2,1}"])
def test_a_pattern_that_cannot_be_compiled_safely_is_refused(pattern):
    with pytest.raises(UnbinderError, match=r"too large|not a regular expression"):
        UserRegex(pattern)


def test_a_word_broken_at_a_lines_end_is_found_whole_and_in_its_parts(tmp_path):
    text = "The late inspec-\ntion of the well-\nlit yard took a day."
    with Workspace(tmp_path / "ws") as ws:
        api.run(ws, [saved(typed(text), tmp_path / "in" / "broken.pdf")], workers=1)
        for found in (search(ws, "inspection"), search_regex(ws, "inspection")):
            (hit,) = found.hits
            assert [hit.snippet[start:end] for start, end in hit.marks] == ["inspec- tion"]
        assert search(ws, '"late inspection of"').total == search(ws, "well-lit").total == 1
        assert search_regex(ws, "yard").matches == len(search(ws, "yard").hits[0].marks) == 1
        assert len(hit_boxes(ws, hit.page, "inspection")) == 2
        assert ws.pages.text(hit.page) == text
        for pattern in ("inspection", "day"):
            assert tuple(all_hits(ws, pattern, regex=True)) == search_regex(ws, pattern).hits
