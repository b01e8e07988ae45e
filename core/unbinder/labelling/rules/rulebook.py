"""A workspace's rules, at work on its pages."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np

from unbinder.config.label_rules import RULES_FILE, LabelRule, LabelRules, LineRule, PageRule
from unbinder.errors import UnbinderError
from unbinder.labelling.rules.label_model import Fired, Guess, LabelModel, unfitted
from unbinder.labelling.rules.voting import PageLine, feature, line_votes, page_lines
from unbinder.payload import key_of
from unbinder.pipeline.page_rules import PageRules, read_rules
from unbinder.pipeline.stored import stored
from unbinder.predict.regions.patterns import Patterns
from unbinder.progress import SILENT, Progress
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


class Rulebook:
    """Until `weigh_rules` has seen these very rules, each counts for the same."""

    def __init__(self, ws: Workspace, path: Path | None = None) -> None:
        path = path or (own if (own := ws.root / RULES_FILE).exists() else None)
        self.ws, self.rules = ws, read_rules(path) if path else LabelRules()
        self.key = key_of(self.rules)
        self._check_patterns(path)
        spelt = Spellings(())
        self.ballots: dict[Question, Sequence[tuple[LabelRule, str]]] = {
            "types": [(rule, spelt(rule.type)) for rule in self.rules.pages if rule.type],
            "starts": [
                (rule, STARTS if rule.starts_document else CONTINUES)
                for rule in self.rules.pages
                if rule.starts_document is not None
            ],
            "lines": [(rule, spelt(rule.label)) for rule in self.rules.lines],
        }
        weighed = ws.results.get(WEIGHED, COLLECTION) if ws.results.key(WEIGHED, COLLECTION) == self.key else None
        self.models = weighed.models if weighed else {q: unfitted([a for _, a in b]) for q, b in self.ballots.items()}

    def page_votes(self, pages: Sequence[PageId], progress: Progress = SILENT) -> dict[Question, Fired]:
        rules: Sequence[PageRule] = self.rules.pages
        fired = np.zeros((len(pages), len(rules)), np.bool_)
        at_work = PageRules(self.ws, rules, partial(stored, self.ws))
        progress.start("Trying page rules", len(pages))
        for at, page in enumerate(pages if rules else ()):
            progress.advance()
            fired[at] = at_work.votes(page)
        return {
            "types": fired[:, [at for at, rule in enumerate(rules) if rule.type]],
            "starts": fired[:, [at for at, rule in enumerate(rules) if rule.starts_document is not None]],
        }

    def line_votes(self, page: ParsedPage) -> tuple[list[PageLine], Fired]:
        rules: Sequence[LineRule] = self.rules.lines
        lines = page_lines(page, self.ws.settings)
        looks_around = any(rule.previous or rule.next or rule.patterns for rule in rules)
        around = (self._lines_beside(page.id, -1), self._lines_beside(page.id, 1)) if looks_around else ([], [])
        return lines, line_votes(rules, page, lines, around, self.ws.settings)

    def guesses(self, question: Question, fired: Fired) -> list[Guess | None]:
        """Answers are spelt as the labels spell them, so that confirming one does not start a second type."""
        if not fired.any():
            return [None] * len(fired)
        guesses = self.models[question].guesses(fired)
        if question == "starts":
            return guesses
        count_by = self.ws.labels.count_by
        spelt = Spellings(count_by(RegionLabel, "label") if question == "lines" else count_by(PageLabel, "page_type"))
        return [guess and Guess(spelt(guess.answer), guess.probability) for guess in guesses]

    def _lines_beside(self, page: PageId, step: int) -> list[str]:
        verdict = self.ws.pages.get(page).verdict
        document = verdict and self.ws.pages.document(verdict.docid)
        if not document or not 0 <= (at := document.pages.index(page) + step) < len(document.pages):
            return []
        return [line for line in self.ws.pages.text(document.pages[at]).splitlines() if line]

    def _check_patterns(self, path: Path | None) -> None:
        regions = self.ws.settings.regions
        # Every name is found on every line here, so the middle line shows each feature that there can be.
        everywhere = Patterns(dict.fromkeys(regions.patterns, ""), regions.pattern_reach)
        known = everywhere.windows([""] * (2 * regions.pattern_reach + 1))[regions.pattern_reach]
        for name in (name for rule in self.rules.lines for name in rule.patterns if feature(name) not in known):
            choices = ", ".join(known) or "none"
            raise UnbinderError(
                f"{path}: {name} is not among the regions.patterns of unbinder.yaml, which give {choices}"
            )
