"""Fields at the edges of a page: values that a page break cuts, and values that are stamped over."""

import in_process
import pymupdf
import pytest
from drawing import saved
from form_pages import parsed

from unbinder.config import Settings
from unbinder.extract.fields import page_fields
from unbinder.extract.forms.templates import FormTemplates, TemplateLibrary
from unbinder.extract.page_breaks import JoinedFields
from unbinder.queries.stored import document_facts
from unbinder.records.tags import Tags
from unbinder.workspace import Workspace

CUT = "Remarks: The driver said that he had left the depot at noon and that he had not seen the"
REST = "barrier until it was too late to stop."


def two_pages(foot, head, y=715):
    """Each line is given with its left edge."""
    pdf = pymupdf.open()
    for number, (top, lines) in enumerate([(y, foot), (85, head)], 1):
        page = pdf.new_page(width=612, height=792)
        page.insert_text((72, 40), f"Harbour Police stop record, sheet {number}")
        page.insert_text((290, 765), f"Page {number}")
        page.insert_text((72, 300), "District: Harbour" if number == 1 else "Officer name: Lee Park")
        for row, (x, text) in enumerate(lines):
            page.insert_text((x, top + 14 * row), text)
    return pdf


def joined(pdf, folder):
    fields = JoinedFields(Settings().fields)
    for page in parsed(pdf, folder):
        fields.add(page, page_fields(page, Tags(), TemplateLibrary(FormTemplates()), Settings().fields))
    return {field.name: field.value or field.state for field in fields.fields}


@pytest.mark.parametrize(
    ("foot", "head", "name", "value"),
    [
        (CUT, (72, REST), "Remarks", f"{CUT.removeprefix('Remarks: ')} {REST}"),
        ("Address: 12 Mill Lane", (119, "Old Town"), "Address", "12 Mill Lane Old Town"),
        ("Description:", (72, "The driver left the depot at noon."), "Description", "unreadable"),
        ("Address: 12 Mill Lane", (72, "The driver left the depot at noon."), "Address", "12 Mill Lane"),
        ("Address: 12 Mill Lane", (119, "Vehicle type: Van"), "Address", "12 Mill Lane"),
        ("Description:", (72, "Vehicle type: Van"), "Description", "blank"),
    ],
)
def test_a_value_carries_on_only_into_text_that_is_set_like_its_next_line(tmp_path, foot, head, name, value):
    assert joined(two_pages([(72, foot)], [head]), tmp_path)[name] == value


def test_a_value_with_room_under_it_was_not_cut(tmp_path):
    assert joined(two_pages([(72, CUT)], [(72, REST)], y=400), tmp_path)["Remarks"].endswith("seen the")


def stored_fields(pdf, folder):
    with Workspace(folder / "ws") as ws:
        in_process.run(ws, saved(pdf, folder / "stops.pdf"))
        return [field for document in ws.documents() for field in document_facts(ws, document).found.fields]


def test_a_run_joins_the_value(tmp_path):
    fields = stored_fields(two_pages([(72, CUT)], [(72, REST)]), tmp_path)
    assert [field.value.endswith(REST) for field in fields if field.name == "Remarks"] == [True]


def test_a_stamp_in_a_box_is_no_part_of_its_value_but_a_number_that_answers_a_label_is(tmp_path):
    pdf = pymupdf.open()
    for number, remark in enumerate(["Gate left open", "Lamp broken", ""], 1):
        page = pdf.new_page(width=612, height=792)
        page.insert_text((400, 40), "Ticket number:")
        page.insert_text((500, 40), f"77{number:04}")
        page.draw_rect((60, 715, 560, 775))
        page.insert_text((64, 726), "Remarks", fontsize=8)
        page.insert_text((64, 744), remark)
        page.insert_text((470, 762), f"HPD-{number:06}")
    fields = stored_fields(pdf, tmp_path)
    assert [field.value for field in fields if field.name == "Remarks"] == ["Gate left open", "Lamp broken", ""]
    assert [field.value for field in fields if field.name == "Ticket number"] == ["770001", "770002", "770003"]
