"""Made-up forms and reports with their region labels, for the taggers' tests."""

from dataclasses import replace
from random import Random

from unbinder.export.hocr_files import HOCR_FOOT, HOCR_HEAD, page_to_hocr
from unbinder.geometry import Box, Frame, enclose
from unbinder.records.documents import PageId, ParsedPage
from unbinder.records.labels import LinkLabel, RegionLabel
from unbinder.records.layout import Layout, Line, Region
from unbinder.records.reading import Reading, Word
from unbinder_serving import api

KEYS = ["name:", "home town:", "date filed:", "vessel:", "cargo:", "port of call:"]
FILLER = "amber birch cedar delta ember fjord grove heath inlet jetty knoll larch marsh north ocean".split()  # noqa: SIM905
SECTIONS = {
    "cargo": ["manifest of goods carried", "crates weighed and sealed", "barrels counted in the hold"],
    "crew": ["sailors signed aboard", "ranks and wages agreed", "shore leave granted"],
    "weather": ["wind and tide observed", "barometer falling slowly", "visibility poor with fog"],
}


class Draft:
    """A page that is written a line at a time, and labels itself."""

    def __init__(self, number=1):
        self.id, self.words, self.lines, self.regions, self.links = PageId("f" * 16, number), [], [], [], []

    def write(self, x, y, text, same_line=False):
        if not same_line:
            self.lines.append([])
        first = len(self.words)
        for word in text.split():
            self.lines[-1].append(len(self.words))
            self.words.append(Word(word, Box(x, y, x + 6 * len(word), y + 10), line=len(self.lines) - 1))
            x += 6 * len(word) + 5
        return enclose(word.box for word in self.words[first:])

    def label(self, label, *boxes, numbered=False):
        self.regions.append(RegionLabel(self.id, boxes, label, str(len(self.regions)) if numbered else ""))
        return boxes

    @property
    def page(self):
        lines = tuple(
            Line(enclose(self.words[i].box for i in line), tuple(line), " ".join(self.words[i].text for i in line))
            for line in self.lines
        )
        layout = Layout(tuple(Region("text", line.box, line.text, (line,)) for line in lines))
        return ParsedPage(self.id, Reading("ok" if lines else "blank", Frame(612, 792), tuple(self.words)), layout)


def form(seed):
    """Keys with their values on the same line. One value wraps, past a remark that stands beside it."""
    random, draft, y = Random(seed), Draft(), 100
    draft.label("title", draft.write(250, 50, "HARBOUR RETURN"), numbered=True)
    for place, key in enumerate(random.sample(KEYS, 4)):
        key_box = draft.write(60, y, key)
        value = [draft.write(key_box.x1 + 6, y, " ".join(random.sample(FILLER, random.randint(1, 3))), same_line=True)]
        if place == seed % 4:
            draft.label("other", draft.write(480, y, "office use"))
            value.append(draft.write(key_box.x1 + 6, y := y + 12, " ".join(random.sample(FILLER, 2))))
        ends = draft.label("key", key_box, numbered=True), draft.label("value", *value, numbered=True)
        draft.links.append(LinkLabel(draft.id, *ends))
        y += random.randint(30, 45)
    return [draft]


def report(seed, pages=2):
    """Sections of a few lines under a running head, with a speck that OCR took for a letter in each."""
    random, drafts = Random(seed), [Draft(number + 1) for number in range(pages)]
    for draft in drafts:
        draft.label("head", draft.write(200, 30, f"Voyage report {seed}"))
        y = 70
        for label in random.sample(sorted(SECTIONS), 2):
            lines = [*random.sample(SECTIONS[label], 2), random.choice("o=%"), random.choice(SECTIONS[label])]
            for line in lines:
                draft.label(label, draft.write(60, y := y + 14, line))
            y += 40
    return drafts


def teach(ws, folder, labelled, unlabelled=()):
    """Reads the documents into a workspace as hOCR, and stores the labels of the first lot."""
    folder.mkdir()
    for number, drafts in enumerate([*labelled, *unlabelled]):
        pages = "".join(page_to_hocr(draft.page, f"{number:02}") for draft in drafts)
        (folder / f"{number:02}.hocr").write_text(HOCR_HEAD + pages + HOCR_FOOT)
    api.run(ws, [folder], workers=1)
    fileids = {name: fileid for fileid, name in ws.files.names().items()}
    labels = (
        replace(label, page=PageId(fileids[f"{number:02}.hocr"], draft.id.number))
        for number, drafts in enumerate(labelled)
        for draft in drafts
        for label in (*draft.regions, *draft.links)
    )
    ws.labels.add(labels, "tests")


def spelt(page, tags):
    """Regions and links as text, in an order that does not depend on how they were found."""
    texts = [" ".join(page.reading.words[i].text for i in region.words) for region in tags.regions]
    regions = sorted((region.label, text) for region, text in zip(tags.regions, texts, strict=True))
    return regions, sorted((texts[link.key], texts[link.value]) for link in tags.links)
