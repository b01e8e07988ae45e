"""The tagging stage: a document's pages in, the user's own region labels out."""

import json
from collections.abc import Sequence
from pathlib import Path

from unbinder.execution.backend import Backend
from unbinder.predict.regions.model import RegionModel, load_model
from unbinder.predict.regions.units import PAGES_PER_CHAIN, cut_page, runs_across_pages
from unbinder.records.documents import ParsedPage
from unbinder.records.tags import Tags

CONTENTS = "taggers.json"
"""Maps each document type in a bundle to its tagger's folder."""
ANY_TYPE = ""


class Tagger:
    """A bundle of taggers, each loaded when a document first needs it."""

    def __init__(self, folder: Path, backend: Backend) -> None:
        self._folder, self._backend = folder, backend
        self._contents: dict[str, str] = json.loads((folder / CONTENTS).read_bytes())
        self._loaded: dict[str, RegionModel] = {}

    def tag(self, pages: Sequence[ParsedPage], document_type: str) -> list[Tags]:
        """Tags for each of one document's pages; empty ones where the bundle has no tagger for its type.

        Only a few pages are held at a time, so `pages` may fetch each as it is indexed.
        """
        tagged = [Tags()] * len(pages)
        if not (model := self._model(document_type)):
            return tagged
        level = model.assembler.scheme.level
        # A chain is decoded with a page to spare at each end, so that no page is tagged without its neighbours.
        step, spare = (2 * PAGES_PER_CHAIN, 1) if runs_across_pages(level) else (1, 0)
        for start in range(0, len(pages), step):
            numbers = range(max(0, start - spare), min(len(pages), start + step + spare))
            cuts = {number: cut for number in numbers if (cut := cut_page(pages[number], level)).units}
            for number, tags in zip(cuts, model.tag(list(cuts.values())) if cuts else [], strict=True):
                if start <= number < start + step:
                    tagged[number] = tags
        return tagged

    def finds_links(self, document_type: str) -> bool:
        return bool((model := self._model(document_type)) and model.assembler.scheme.linked_labels)

    def _model(self, document_type: str) -> RegionModel | None:
        if not (name := self._contents.get(document_type) or self._contents.get(ANY_TYPE)):
            return None
        if name not in self._loaded:
            self._loaded[name] = load_model(self._folder / name, self._backend)
        return self._loaded[name]
