"""However many copies of a form have been read, a page gives only the words that are on it."""

import in_process
from drawing import saved, scanned, typed

from unbinder.pipeline.stages import TEMPLATES
from unbinder.workspace import Workspace
from unbinder.workspace.results import COLLECTION

FORM = """Harbour Mooring Permit Application
Vessel: {vessel}
Berth: {berth}
Applicants must attach insurance papers
Completed forms reach the warden before noon"""
VESSELS = ("Heron", "Curlew", "Dunlin", "Avocet")


def test_a_changed_word_and_a_redacted_one_are_not_filled_in_from_other_copies(tmp_path):
    copies = [FORM.format(vessel=vessel, berth=20 + number) for number, vessel in enumerate(VESSELS)]
    odd = typed(changed := copies[0].replace("noon", "moon"), copies[1], width=420, height=260)
    odd[1].draw_rect(odd[1].search_for("insurance")[0], fill=0)
    with Workspace(tmp_path / "ws") as ws:
        in_process.run(ws, saved(scanned(typed(*copies, width=420, height=260)), tmp_path / "usual.pdf"))
        assert [form.copies for form in ws.results.get(TEMPLATES, COLLECTION).templates.forms] == [4]
        in_process.run(ws, saved(scanned(odd), tmp_path / "odd.pdf"))
        file = next(file for file in ws.files if file.name == "odd.pdf")
        texts = [page.layout.text.split() for page in ws.parsed_pages(list(file.page_ids))]
    assert texts == [changed.split(), copies[1].replace("insurance", "[REDACTED]").split()]
