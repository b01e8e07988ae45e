import in_process
import pymupdf
from drawing import saved, typed

from unbinder.pipeline.stages import NARRATIVE
from unbinder.workspace import Workspace
from unbinder_training.demo.records import Paper

INSTRUCTIONS = "Describe every injury below, and return this sheet within ten days."
STORIES = [
    "A ladder slipped on the wet floor near our loading bay.",
    "Steam from one kettle scalded her left hand during lunch.",
    "Two boxes fell off their shelf and struck his shoulder.",
    "The forklift reversed into a visitor who was crossing.",
]


def narratives(ws, folder, stories):
    for number, story in enumerate(stories, len(list(ws.files))):
        paper = Paper(pdf := pymupdf.open())
        paper.write(200, 60, "Workplace Accident Notice", 16)
        paper.write(60, 120, INSTRUCTIONS, 11)
        paper.write(60, 300, story, 11)
        pdf.set_metadata({"title": str(number)})
        saved(pdf, folder / f"{number}.pdf")
    in_process.run(ws, folder)
    return [ws.results.get(NARRATIVE, document.pages[0]).text for document in ws.documents()]


def test_a_forms_instructions_leave_its_narratives_once_the_form_is_learned(tmp_path):
    (folder := tmp_path / "in").mkdir()
    with Workspace(tmp_path / "ws") as ws:
        assert narratives(ws, folder, STORIES[:1]) == [f"{INSTRUCTIONS}\n\n{STORIES[0]}"]
        assert narratives(ws, folder, STORIES[1:]) == STORIES


def test_a_report_that_was_released_three_times_keeps_its_narrative(tmp_path):
    (folder := tmp_path / "in").mkdir()
    with Workspace(tmp_path / "ws") as ws:
        assert [STORIES[0] in text for text in narratives(ws, folder, STORIES[:1] * 3)] == [True] * 3


def test_an_earlier_copy_loses_its_instructions_when_a_small_addition_brings_the_form(tmp_path):
    (folder := tmp_path / "in").mkdir()
    with Workspace(tmp_path / "ws") as ws:
        in_process.run(ws, saved(typed(*(f"Letter {number}" for number in range(20))), tmp_path / "letters.pdf"))
        narratives(ws, folder, STORIES[:1])
        assert list(filter(None, narratives(ws, folder, STORIES[1:]))) == STORIES
