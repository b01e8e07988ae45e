"""A workspace's rules, at work on its pages."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Literal

import numpy as np

from unbinder.config.label_rules import RULES_FILE, LabelRule, LabelRules, LineRule, PageRule
from unbinder.errors import UnbinderError
from unbinder.labelling.rules.label_model import Fired, Guess, LabelModel, unfitted
from unbinder.labelling.rules.voting import PageLine, line_votes, page_lines, pattern_feature
from unbinder.payload import key_of
from unbinder.pipeline.page_rules import PageRules, read_rules
from unbinder.predict.regions.patterns import Patterns
from unbinder.progress import SILENT, Progress
from unbinder.queries.stored import stored
from unbinder.records.documents import PageId, ParsedPage
from unbinder.records.labels import PageLabel, RegionLabel
from unbinder.spelling import Spellings
from unbinder.workspace import Workspace
from unbinder.workspace.results import COLLECTION, CommandResult

STARTS, CONTINUES = "starts", "continues"

Question = Literal["types", "starts", "lines"]


@dataclass(frozen=True, slots=True)
class Weighed:
    models: dict[Question, LabelModel]


WEIGHED = CommandResult("rules", Weighed)


class WorkspaceRules:
    """A rules file with its label models. Until `weigh_rules` has seen these rules, each counts for the same."""

    def __init__(self, ws: Workspace, path: Path | None = None) -> None:
        if not path and (ws.root / RULES_FILE).exists():
            path = ws.root / RULES_FILE
        self.ws = ws
        self.rules = read_rules(path) if path else LabelRules()
        self.key = key_of(self.rules)
        self._check_patterns(path)
        spelt = Spellings(())
        self.voters: dict[Question, Sequence[tuple[LabelRule, str]]] = {
            "types": [(rule, spelt(rule.type)) for rule in self.rules.pages if rule.type],
            "starts": [
                (rule, STARTS if rule.starts_document else CONTINUES)
                for rule in self.rules.pages
                if rule.starts_document is not None
            ],
            "lines": [(rule, spelt(rule.label)) for rule in self.rules.lines],
        }
        weighed = ws.results.get(WEIGHED, COLLECTION) if ws.results.key(WEIGHED, COLLECTION) == self.key else None
        equal = {question: unfitted([answer for _, answer in voters]) for question, voters in self.voters.items()}
        self.models = weighed.models if weighed else equal
        # A document can be thousands of pages long, and its pages come one after another.
        self._neighbours = lru_cache(maxsize=1)(self._find_neighbours)

    def page_votes(self, pages: Sequence[PageId], progress: Progress = SILENT) -> dict[Question, Fired]:
        """Which page rules vote on each page, apart for types and for starts."""
        rules: Sequence[PageRule] = self.rules.pages
        fired = np.zeros((len(pages), len(rules)), np.bool_)
        page_rules = PageRules(self.ws, rules, partial(stored, self.ws))
        progress.start("Trying page rules", len(pages))
        for at, page in enumerate(pages if rules else ()):
            progress.advance()
            fired[at] = page_rules.votes(page)
        return {
            "types": fired[:, [at for at, rule in enumerate(rules) if rule.type]],
            "starts": fired[:, [at for at, rule in enumerate(rules) if rule.starts_document is not None]],
        }

    def line_votes(self, page: ParsedPage) -> tuple[list[PageLine], Fired]:
        """A page's lines, and which line rules vote on each."""
        rules: Sequence[LineRule] = self.rules.lines
        lines = page_lines(page, self.ws.settings)
        looks_around = any(rule.previous or rule.next or rule.patterns for rule in rules)
        neighbours = self._neighbours(self.ws.pages.docid(page.id)) if looks_around else {}
        before, after = neighbours.get(page.id, (None, None))
        around = (self._lines_of(before), self._lines_of(after))
        return lines, line_votes(rules, page, lines, around, self.ws.settings)

    def guesses(self, question: Question, fired: Fired) -> list[Guess | None]:
        """Each item's answer, spelt as the labels spell it so that confirming one starts no second type."""
        if not fired.any():
            return [None] * len(fired)
        guesses = self.models[question].guesses(fired)
        if question == "starts":
            return guesses
        count_by = self.ws.labels.count_by
        spelt = Spellings(count_by(RegionLabel, "label") if question == "lines" else count_by(PageLabel, "page_type"))
        return [guess and Guess(spelt(guess.answer), guess.probability) for guess in guesses]

    def _find_neighbours(self, docid: str) -> dict[PageId, tuple[PageId | None, PageId | None]]:
        """The pages before and after each page of a document."""
        document = self.ws.pages.document(docid)
        pages = document.pages if document else ()
        padded = (None, *pages, None)
        return {page: (padded[at], padded[at + 2]) for at, page in enumerate(pages)}

    def _lines_of(self, page: PageId | None) -> list[str]:
        return [line for line in self.ws.pages.text(page).splitlines() if line] if page else []

    def _check_patterns(self, path: Path | None) -> None:
        regions = self.ws.settings.regions
        # Every name is found on every line here, so the middle line shows each feature that there can be.
        everywhere = Patterns(dict.fromkeys(regions.patterns, ""), regions.pattern_reach)
        known = everywhere.windows([""] * (2 * regions.pattern_reach + 1))[regions.pattern_reach]
        for name in (name for rule in self.rules.lines for name in rule.patterns if pattern_feature(name) not in known):
            choices = ", ".join(known) or "none"
            raise UnbinderError(
                f"{path}: {name} is not among the regions.patterns of unbinder.yaml, which give {choices}"
            )
