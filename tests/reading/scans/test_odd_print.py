"""Print that is not a plain paragraph, and must not be lost or read as another value."""

import pytest
from drawing import picture, scanned, typed
from PIL import ImageOps

from unbinder.reading.source import open_source

BODY = "The harbour office received this report\nand passed it to the board for a decision."


def with_body(*pieces, font="helv"):
    pdf = typed(BODY, size=11, height=400)
    for x, y, text, size in pieces:
        pdf[0].insert_text((x, y), text, fontsize=size, fontname=font)
    return pdf


def words(reading):
    return [word.text for word in reading.words]


@pytest.mark.parametrize(("heading", "size", "font"), [("NOTICE", 90, "helv"), ("BOARD", 70, "hebo")])
def test_a_very_large_heading_is_read(read_pdf, heading, size, font):
    reading = read_pdf(scanned(with_body((72, 250, heading, size), font=font)))
    assert words(reading) == [*BODY.split(), heading]


@pytest.mark.parametrize("degrees", [0, 180])
def test_a_negative_is_read(tmp_path, reader_for, degrees):
    ImageOps.invert(picture(with_body()[0])).rotate(degrees).save(tmp_path / "a.png")
    reading, _ = reader_for().read(open_source(tmp_path / "a.png"), 1)
    assert words(reading) == BODY.split()


def test_an_underexposed_page_is_no_negative(tmp_path, reader_for):
    picture(with_body()[0]).point(lambda grey: 10 + grey // 3).save(tmp_path / "a.png")
    reading, _ = reader_for().read(open_source(tmp_path / "a.png"), 1)
    assert words(reading) == BODY.split()


@pytest.mark.parametrize("font", ["helv", "tiro", "cour"])
def test_a_number_keeps_its_leading_point(read_pdf, font):
    numbers = [".5", ".9", ".75", ".4", ".25", ".1"]
    pdf = with_body(*((72, 150 + 22 * row, number, 11) for row, number in enumerate(numbers)), font=font)
    assert sorted(words(read_pdf(scanned(pdf)))) == sorted(BODY.split() + numbers)


def test_a_dotted_leader_gives_its_number_no_point(read_pdf):
    pdf = with_body((72, 150, "Introduction" + "." * 80 + "3", 11), (72, 170, "Methods " + ". " * 40 + "17", 11))
    assert sorted(words(read_pdf(scanned(pdf)))) == sorted([*BODY.split(), "Introduction", "3", "Methods", "17"])


@pytest.mark.parametrize("font", ["helv", "tiro"])
def test_a_dash_or_an_asterisk_alone_in_its_cell_is_read(read_pdf, font):
    rows = [("Arrests", "12", "-"), ("Stops", "-", "7"), ("Fines", "*", "30")]
    cells = [(72 + 130 * column, 150 + 22 * row, rows[row][column], 11) for row in range(3) for column in range(3)]
    pdf = with_body(*cells, font=font)
    pdf[0].draw_line((250, 158), (262, 158), width=0.7)  # a piece of a rule, between two rows
    assert sorted(words(read_pdf(scanned(pdf, dpi=300)))) == sorted(BODY.split() + [cell[2] for cell in cells])


@pytest.mark.parametrize("font", ["helv", "tiro", "cour"])
def test_the_dash_in_a_range_makes_no_number_negative(read_pdf, font):
    pdf = with_body((72, 150, "pages 4 - 7", 11), (72, 172, "change -12.5", 11), font=font)
    read = words(read_pdf(scanned(pdf, dpi=300)))
    assert [word for word in read if word[0] == "-" and word[1:]] == ["-12.5"]


def test_a_word_with_no_tall_letter_keeps_its_case(read_pdf):
    assert words(read_pdf(scanned(with_body((72, 150, "saw", 11), font="tiro"), dpi=300)))[-1] == "saw"
