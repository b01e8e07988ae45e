from dataclasses import replace

from typesetting import laid_out, line, lines, openings, prose, redaction, tags

from unbinder.geometry import Box
from unbinder.records.reading import Checkbox, Redaction, Word

FULL = "The clerk read out every entry in the register while we took our notes"


def shape(layout):
    return [(region.kind, len(region.lines)) for region in layout.regions]


def test_a_gap_or_an_indent_starts_a_paragraph():
    words = lines([FULL, FULL, "and then left."], 50, 90) + line(FULL[:-4], 70, 126) + lines([FULL] * 2, 50, 138)
    assert shape(laid_out(words + lines([FULL] * 2, 50, 172))) == [("text", 3), ("text", 3), ("text", 2)]


def test_double_spaced_text_is_one_paragraph():
    assert shape(laid_out(prose("a", 50, 90, 400, 8, pitch=24))) == [("text", 8)]


def test_titles_are_told_by_size_weight_or_place():
    words = line("Annual review", 50, 40, size=18) + lines([FULL] * 3, 50, 70)
    words += line("Findings", 50, 106, bold=True) + lines([FULL] * 3, 50, 118)
    words += line("2.1 Next steps", 50, 170) + lines([FULL] * 3, 50, 182)
    assert shape(laid_out(words)) == [("title", 1), ("text", 3)] * 3


def test_wrapped_items_make_one_list():
    words = line("We found these faults:", 50, 70)
    for row, marker in enumerate(["1.", "2.", "3."]):
        words += line(marker, 50, 90 + 28 * row) + lines([FULL, "and then left."], 75, 90 + 28 * row)
    layout = laid_out(words)
    assert shape(layout) == [("text", 1), ("list", 6)]
    assert layout.lines[1].text == f"1. {FULL}"


def test_each_label_is_followed_by_its_value():
    words = lines(["Name:", "Date:", "District:"], 50, 90) + lines(["A. Clerk", "5 May", "Harbour"], 150, 90)
    assert laid_out(words).text.split("\n\n") == ["Name:", "A. Clerk", "Date:", "5 May", "District:", "Harbour"]


def test_a_log_keeps_each_line_with_its_time():
    times = [f"9:1{row}" for row in range(8)]
    words = lines(times, 30, 90) + prose("a", 90, 90, 400, 8)
    assert openings(laid_out(words)) == [opening for row in range(8) for opening in (times[row], f"a{row}")]


def test_a_word_that_ocr_missed_breaks_no_line():
    words = [word for word in lines([FULL] * 4, 50, 90) if (word.text, word.box.y0) != ("register", 102)]
    assert shape(laid_out(words)) == [("text", 4)]


def test_a_faint_line_whose_boxes_shrank_stays_whole():
    words = [
        replace(word, box=Box(word.box.x0, 90 + 3 * (n % 4), word.box.x0 + 2, 91 + 3 * (n % 4)), line=0)
        for n, word in enumerate(line(FULL, 50, 90))
    ]
    assert laid_out(words).text == FULL


def test_a_rule_ends_a_line():
    words = line("Surname", 50, 90) + line("Forename", 91, 90)
    assert len(laid_out(words).lines) == 1
    assert len(laid_out(words, rules=(Box(87.5, 80, 88.5, 110),)).lines) == 2


def test_a_slanted_line_stays_whole():
    words = [replace(word, box=word.box.shifted(0, word.box.x0 / 30)) for word in prose("a", 50, 90, 500, 6)]
    assert openings(laid_out(words)) == tags("a", 6)


def test_a_tall_redaction_is_read_where_it_starts():
    words = [*line("They spoke to", 50, 90), redaction(115, 89, 400, 140), *line("and then left.", 50, 144)]
    assert laid_out(words).text.split() == ["They", "spoke", "to", "[REDACTED]", "and", "then", "left."]


def test_a_stamp_up_the_margin_stays_whole_and_breaks_no_paragraph():
    stamp = [Word(text, Box(20, y, 30, y + 40), size=10, line=99) for text, y in (("Received", 150), ("Monday", 105))]
    layout = laid_out(prose("a", 50, 90, 400, 10) + stamp)
    assert shape(layout) == [("text", 10), ("text", 1)]
    assert layout.regions[-1].text == "Received Monday"


def test_redactions_and_checkboxes_follow_the_text_they_stand_in():
    hidden = redaction(115, 89, 200, 101)
    words = [*line("They spoke to", 50, 90), hidden, *line("Firearms", 65, 200)]
    marks = {
        "redactions": (Redaction(hidden.box, "black", "(b)(6)"),),
        "checkboxes": (Checkbox(Box(50, 200, 60, 210), True),),
    }
    assert [(region.kind, region.text) for region in laid_out(words, **marks).regions] == [
        ("text", "They spoke to [REDACTED]"),
        ("redaction", "(b)(6)"),
        ("text", "Firearms"),
        ("checkbox", "checked"),
    ]


def test_a_hebrew_phrase_in_an_english_line_is_read_from_its_right():
    words = line("the title is שנתי 12 דוח in the original", 50, 90)
    assert laid_out(words).text == "the title is דוח 12 שנתי in the original"
