from dataclasses import replace

from typesetting import laid_out, line, lines, page, redaction

from unbinder.config.codes import CodeSettings
from unbinder.extract.narratives import has_legible_text, narrative_regions
from unbinder.geometry import Frame
from unbinder.records.documents import PageId, ParsedPage
from unbinder.records.reading import REDACTED
from unbinder.records.tags import TaggedRegion, Tags

STORY = ["The second unit entered by the rear door and searched", "the kitchen before the sergeant arrived."]
FORM = ["Report number: 12 of the district series", "Reviewed by: the watch commander on duty.", "Status: closed"]


def parsed(words, number=1):
    return ParsedPage(PageId("f" * 16, number), page(words), laid_out(words))


def texts(pages, tags=None, **settings):
    return [p.text for p in narrative_regions(pages, tags or [None] * len(pages), CodeSettings(**settings))]


def test_without_tags_the_narrative_is_the_prose_and_not_the_title_or_the_form():
    words = [*line("INCIDENT REPORT", 60, 50, size=20), *lines(FORM, 60, 120), *lines(STORY, 60, 300)]
    later = parsed(line("A child was asleep upstairs.", 60, 80), 2)
    assert texts([parsed(words), later]) == [" ".join(STORY), "A child was asleep upstairs."]


def test_a_tagged_narrative_displaces_the_prose_on_every_page():
    first, second = parsed(lines(STORY, 60, 300)), parsed(line("door forced", 60, 80), 2)
    tags = [None, Tags((TaggedRegion("Officer's Account", (0, 1), 0.9),))]
    assert texts([first, second], tags, narrative_labels=["officer's_account"]) == ["door forced"]


def test_prose_that_is_tagged_as_something_else_is_no_narrative():
    words = lines(STORY, 60, 300)
    assert texts([parsed(words)], [Tags((TaggedRegion("instructions", tuple(range(len(words))), 0.9),))]) == []


def test_a_redacted_paragraph_stays_in_the_story():
    assert texts([parsed([*lines(STORY, 60, 300), redaction(60, 370, 330, 430)])]) == [" ".join(STORY), REDACTED]
    assert not has_legible_text(f"{REDACTED} {REDACTED}.")


def test_boxes_are_on_the_page_as_a_viewer_shows_it():
    upright = parsed(lines(STORY, 60, 300))
    turned = replace(upright, reading=replace(upright.reading, frame=Frame(792, 612, turn=90)))
    (passage,) = narrative_regions([turned], [None], CodeSettings())
    assert passage.box.height > passage.box.width
