"""Digital text that is not what it seems from its characters alone."""

import pymupdf
import pytest
from drawing import typed
from form_pages import fields_of, parsed, values_of
from table_pages import SEIZURES, XS, draw_grid, new_page, texts, write

PROSE = "The keys were kept in the office safe until the van came back."


def marked(reading, mark):
    return [word.text for word in reading.words if word.mark == mark]


def after(text, size=12):
    return 72 + pymupdf.get_text_length(text, "helv", size)


@pytest.mark.parametrize("painted_later", [False, True])
def test_a_footnote_mark_is_kept_out_of_its_number(tmp_path, painted_later):
    pdf = typed("Fine: $250")
    pieces = [((after("Fine: $250"), 86), "12", 7), ((72, 130), PROSE, 12)]
    for place, text, size in pieces[:: -1 if painted_later else 1]:
        pdf[0].insert_text(place, text, fontsize=size)
    (page,) = parsed(pdf, tmp_path)
    assert page.layout.lines[0].text == "Fine: $250 ¹²"
    assert values_of(page) == {"Fine": "$250"}


@pytest.mark.parametrize(
    ("base", "top", "read"), [("40 m", "2", "m²"), ("3 x 10", "6", "10⁶"), ("the 21", "st", "21st")]
)
def test_exponents_and_ordinals_stay_in_their_word(read_pdf, base, top, read):
    pdf = typed(base)
    pdf[0].insert_text((after(base), 86), top, fontsize=7)
    assert read_pdf(pdf).words[-1].text == read


def test_a_cell_holds_its_number_without_the_footnote_mark(tmp_path):
    draw_grid(page := new_page(), SEIZURES)
    write(page, XS[1] + 4 + pymupdf.get_text_length("877", "helv", 10), 145, "3", size=6)
    (read,) = parsed(page.parent, tmp_path)
    assert texts(read.layout.tables[0]) == SEIZURES
    assert marked(read.reading, "raised") == ["³"]


@pytest.mark.parametrize(("degrees", "size", "opacity"), [(35, 44, 1), (-30, 40, 0.3), (0, 70, 0.2), (55, 12, 0.3)])
def test_a_watermark_is_a_region_of_its_own(tmp_path, degrees, size, opacity):
    draw_grid(page := new_page(), SEIZURES)
    turn = (start := pymupdf.Point(110, 180), pymupdf.Matrix(degrees))
    page.insert_text(start, "NOT FINAL", fontsize=size, morph=turn, color=(0.6, 0.6, 0.6), fill_opacity=opacity)
    (read,) = parsed(page.parent, tmp_path)
    assert texts(read.layout.tables[0]) == SEIZURES
    assert [region.text for region in read.layout.regions if region.kind == "watermark"] == ["NOT FINAL"]
    assert "FINAL" not in read.layout.text


@pytest.mark.parametrize("annotation", [False, True])
def test_struck_words_are_marked_and_left_out_of_values(tmp_path, annotation):
    pdf = typed(f"Owner: North and Eastern Harbour Trust\n{PROSE}")
    (box,) = pdf[0].search_for("and Eastern")
    if annotation:
        pdf[0].add_strikeout_annot(box)
    else:
        pdf[0].draw_line((box.x0, 86.5), (box.x1, 86.5), width=0.8)
    (page,) = parsed(pdf, tmp_path)
    assert values_of(page) == {"Owner": "North Harbour Trust"}
    assert page.layout.text.startswith("Owner: North Harbour Trust\n")
    assert page.layout.text.endswith("[struck out: and Eastern]")


@pytest.mark.parametrize(("y", "end"), [(91.5, after(PROSE)), (86.5, 580)])
def test_an_underline_or_a_rule_that_runs_on_strikes_nothing(read_pdf, y, end):
    pdf = typed(PROSE)
    pdf[0].draw_line((72, y), (end, y), width=0.6)
    assert marked(read_pdf(pdf), "struck") == []


@pytest.mark.parametrize("leftward", [False, True])
@pytest.mark.parametrize("line", ["הדוח כולל 48 עמודים", "الملف فيه 48 صفحة"])
def test_right_to_left_words_are_whole_whichever_way_they_are_painted(tmp_path, line, leftward):
    page, font = new_page(), pymupdf.Font(script=5 if "ה" in line else 6)
    writer, x, letters = pymupdf.TextWriter(page.rect), 400, []
    for word in line.split():
        for piece in [word] if word.isdigit() else word:
            own = pymupdf.Font("helv") if word.isdigit() else font
            letters.append((x := x - own.text_length(piece, 14), piece, own))
        x -= 6
    for left, piece, own in letters if leftward else reversed(letters):
        writer.append((left, 100), piece, own, 14)
    writer.write_text(page)
    assert parsed(page.parent, tmp_path)[0].layout.text == line


def test_a_ligature_with_no_code_is_named_by_its_font(read_pdf):
    page = new_page()
    page.insert_font("own", fontbuffer=pymupdf.Font("tiro").buffer)
    page.insert_text((72, 90), "The ﬁrst ﬂoor was locked at the end of every day.", fontname="own")
    pdf = page.parent
    codes = int(pdf.xref_get_key(page.get_fonts()[0][0], "ToUnicode")[1].split()[0])
    pdf.update_stream(codes, pdf.xref_stream(codes).lower().replace(b"<fb0", b"<f00").replace(b"cmapname", b"CMapName"))
    assert [word.text for word in read_pdf(pdf, ocr="never").words[:3]] == ["The", "first", "floor"]


@pytest.mark.parametrize("shift", [0.3, 2])
def test_overprinted_words_come_once(read_pdf, shift):
    page = new_page()
    for x, word in ((72, "it"), (90, "was"), (120, "signed")):
        for offset in (0, shift):
            page.insert_text((x + offset, 93.5 + offset / 2), word, fontsize=12)
    assert [word.text for word in read_pdf(page.parent).words] == ["it", "was", "signed"]


def test_comments_are_read_and_a_note_is_no_checkbox(tmp_path):
    pdf = typed(PROSE)
    page = pdf[0]
    page.add_text_annot((420, 78), "Ask the clerk")
    page.add_highlight_annot(page.search_for("office safe")).set_info(content="Which one?")
    page.add_text_annot((420, 178), "Withdrawn").set_flags(pymupdf.PDF_ANNOT_IS_HIDDEN)
    (read,) = parsed(pdf, tmp_path)
    assert read.layout.text == f"{PROSE}\n\n[comment: Ask the clerk]\n\n[comment: Which one?]"
    assert not read.reading.checkboxes


def test_a_comment_cannot_repeat_covered_text(read_pdf):
    pdf = typed(PROSE)
    page = pdf[0]
    page.draw_rect(page.search_for("office")[0], fill=(0, 0, 0))
    page.add_text_annot((420, 178), "Is office the right word?")
    assert marked(read_pdf(pdf), "comment") == ["[REDACTED]"]


def test_fillable_fields_are_named_by_their_label_or_else_by_the_file(tmp_path):
    page = new_page()
    write(page, 72, 113, "Vessel")
    write(page, 72, 143, "Berth")
    write(page, 140, 186, "Cargo carried")
    for y, name, value in (
        (100, "a", "Heron"),
        (130, "b", ""),
        (190, "c", "Note: wet sand"),
        (300, "f[0].Tonnes[0]", "9"),
    ):
        widget = pymupdf.Widget()
        widget.field_type, widget.field_name, widget.field_value = pymupdf.PDF_WIDGET_TYPE_TEXT, name, value
        widget.rect, widget.text_fontsize = pymupdf.Rect(140, y, 300, y + 18), 10
        page.add_widget(widget)
    expected = {"Vessel": "Heron", "Berth": "", "Cargo carried": "Note: wet sand", "Tonnes": "9"}
    assert values_of(*parsed(page.parent, tmp_path)) == expected


def xfa_form(parts):
    pdf = typed("Please wait...")
    numbers = [pdf.get_new_xref() for _ in parts]
    for number, part in zip(numbers, parts, strict=True):
        pdf.update_object(number, "<<>>")
        pdf.update_stream(number, part.encode())
    listed = " ".join(f"(part) {number} 0 R" for number in numbers)
    pdf.xref_set_key(pdf.pdf_catalog(), "AcroForm", f"<</Fields[]/XFA[{listed}]>>")
    return pdf


def test_an_xfa_form_gives_the_values_that_it_would_show(tmp_path):
    template = """<template><subform><field name="v"><caption><value><text>Vessel name:</text></value></caption></field>
        <field name="Berth"/><subform presence="hidden"><field name="Score"/></subform></subform></template>"""
    data = "<datasets><data><f><v>Grey Heron</v><Berth/><Score>7</Score><Unbound>1</Unbound></f></data></datasets>"
    (page,) = parsed(xfa_form(["<xdp>", template, data, "</xdp>"]), tmp_path)
    found = [(f.name, f.value, f.state, f.source) for f in fields_of(page)]
    assert found == [("Vessel name", "Grey Heron", "present", "xfa"), ("Berth", "", "blank", "xfa")]


def test_a_damaged_xfa_form_fails_its_page(tmp_path):
    (page,) = parsed(xfa_form(["<xdp><template>"]), tmp_path)
    assert page.reading.status == "failed"
    assert "XFA form is damaged" in page.reading.reason
