"""One server and one browser for all of the app's tests. Each test finds the workspace as new."""

import pytest
from browser import Person, chromium
from drawing import saved, typed
from playwright.sync_api import expect
from reviewing import MARKUP, restore
from server import serving, wait_for

from unbinder.workspace import Workspace
from unbinder_serving import api

HOCR = """<html><body><div class="ocr_page" title="bbox 0 0 800 1000"><span class="ocr_line" title="bbox 50 50 400 90">
<span class="ocrx_word" title="bbox 50 50 200 90">Transcribed</span>
<span class="ocrx_word" title="bbox 220 50 400 90">&lt;u&gt;alone</span></span></div></body></html>"""

NAMED = {"labeller": "tests"}

expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def collection(_trained_pile, tmp_path_factory):
    """The trained pile, and some awkward files."""
    folder = tmp_path_factory.mktemp("review")
    odd = folder / "odd"
    saved(typed(f"A quokka wrote {MARKUP} and <u>more</u> on the gate that day."), odd / f"{MARKUP}.pdf")
    sideways = typed("Sideways heading\n\n" + "The rest of this page runs the same way.\n" * 5)
    sideways[0].set_rotation(90)
    saved(sideways, odd / "sideways.pdf")
    landscape = typed("A wide page with a few words at its top.")
    landscape[0].set_mediabox((0, 400, 612, 792))
    saved(landscape, odd / "landscape.pdf")
    (odd / "words.hocr").write_text(HOCR)
    (odd / "<u>broken.pdf").write_text("not a PDF")
    with Workspace(folder / "collection") as ws:
        restore(ws.root, _trained_pile)
        api.run(ws, [odd], workers=1)
    return ws.root


@pytest.fixture(scope="session")
def served(tmp_path_factory):
    with (
        Workspace(tmp_path_factory.mktemp("served")) as ws,
        serving(ws.root, env={"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}) as server,
    ):
        yield ws, server


@pytest.fixture(scope="module")
def site(served):
    """Playwright holds this thread's event loop, so it must end before other modules' tests begin."""
    with chromium() as browser:
        yield *served, browser, Person(browser, served[1], "First coder")


@pytest.fixture
def ws(site, collection):
    # The last test's screen would go on asking after pages that are about to go.
    site[3].page.evaluate("() => { const old = document.querySelector('.screen'); old.replaceWith(old.cloneNode()); }")
    wait_for(lambda: all(job["expires"] for job in site[1].client.get("/review/news", headers=NAMED).json()["jobs"]))
    restore(site[0].root, collection)
    return site[0]


@pytest.fixture
def me(site, ws):
    person = site[3]
    person.page.evaluate("() => { sessionStorage.clear(); localStorage.clear(); history.replaceState(null, ''); }")
    yield person
    assert not person.page.query_selector("main u, main img[onerror], #sidebar u"), "someone's text became markup"
    faults, person.faults[:] = person.faults[:], []
    assert not faults, site[1].log.read_text()


@pytest.fixture
def colleague(site):
    person = Person(site[2], site[1], "Zweite Prüferin")
    yield person
    person.page.context.close()
    assert not person.faults
