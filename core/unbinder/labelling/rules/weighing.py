"""Trying a rules file on the collection: how much each rule covers, where rules disagree, and how right they are."""

import shutil
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from unbinder.config.label_rules import RULES_FILE
from unbinder.errors import UnbinderError
from unbinder.labelling.rules.label_model import Fired, LabelModel, fit_label_model
from unbinder.labelling.rules.workspace_rules import CONTINUES, STARTS, WEIGHED, Question, Weighed, WorkspaceRules
from unbinder.labelling.sampling.pool import gather_pool
from unbinder.payload import key_of
from unbinder.pipeline.page_rules import PageRules
from unbinder.predict.regions.anchoring import word_owners
from unbinder.progress import SILENT, Progress
from unbinder.queries.stored import stored
from unbinder.records.documents import PageId
from unbinder.records.labels import PageLabel
from unbinder.shuffling import shuffled
from unbinder.spelling import Spellings
from unbinder.workspace import Workspace
from unbinder.workspace.results import COLLECTION

PAGES_TRIED = 5000
PAGES_TRIED_FOR_LINES = 500


@dataclass(frozen=True, slots=True)
class RuleScore:
    """How one rule does, or all of them together."""

    name: str
    answer: str
    coverage: float
    """The share of items voted on."""
    conflicts: float
    """The share of items on which another vote disagrees."""
    estimated: float | None
    """The label model's estimate of the accuracy."""
    checked: int
    """Votes on items that people have labelled."""
    right: int

    @property
    def accuracy(self) -> float | None:
        return self.right / self.checked if self.checked else None


@dataclass(frozen=True, slots=True)
class RuleReport:
    """How the rules that vote on one question do."""

    question: Question
    items: int
    rules: tuple[RuleScore, ...]
    together: RuleScore
    answers: dict[str, int]
    """How many items are given each answer."""


class _Votes(NamedTuple):
    fired: Fired
    labels: Mapping[int, str]
    """People's answers, by row."""
    sampled: int
    """How many rows at the start are the random sample. The others are there because they are labelled."""


def weigh_rules(ws: Workspace, path: Path | None = None, progress: Progress = SILENT) -> list[RuleReport]:
    """Fit the label model. The file at `path` becomes the workspace's rules once it has run without a fault."""
    current = ws.root / RULES_FILE
    if not (path or current.exists()):
        raise UnbinderError(f"{ws.root} has no {RULES_FILE}; give a rules file, such as configs/rules-example.yaml")
    rule_set = WorkspaceRules(ws, path)
    pool = gather_pool(ws, "pages")
    if not (rule_set.rules.pages or rule_set.rules.lines):
        raise UnbinderError(f"{path or current} has no rules; list some under `pages` or `lines`")
    if not (tried := pool.pages(shuffled(pool.keys, "rules")[:PAGES_TRIED])):
        raise UnbinderError(f"no page in {ws.root} has any content yet; add files with `unbinder run` first")
    _check_adopted(rule_set, path or current)
    votes = _page_votes(rule_set, tried, progress) | _line_votes(rule_set, tried[:PAGES_TRIED_FOR_LINES], progress)
    models = dict(rule_set.models)
    reports = []
    for question, (fired, labels, sampled) in votes.items():
        if voters := rule_set.voters[question]:
            answers = [answer for _, answer in voters]
            spelt = Spellings(answers)
            labels = {row: spelt(label) for row, label in labels.items()}
            models[question] = fit_label_model(answers, fired, labels)
            names = [rule.name or rule.text or f"rule {number}" for number, (rule, _) in enumerate(voters, 1)]
            reports.append(_report(question, names, models[question], _Votes(fired, labels, sampled)))
    if path:
        _install(path, current, progress)
    ws.results.put(WEIGHED, COLLECTION, rule_set.key, Weighed(models))
    return reports


def _install(path: Path, current: Path, progress: Progress) -> None:
    """Make a file the workspace's rules, and keep the earlier ones beside it."""
    if current.exists():
        if current.read_bytes() == path.read_bytes():
            return
        backup = shutil.copy(current, current.with_name(f"rules-{key_of(current.read_bytes().hex())[:8]}.yaml"))
        progress.note(f"The rules used until now are kept in {backup}.")
    shutil.copyfile(path, current)


def _check_adopted(rule_set: WorkspaceRules, path: Path) -> None:
    ws = rule_set.ws
    numbers = [number for number, rule in enumerate(rule_set.rules.pages, 1) if rule.adopt]
    adopted = PageRules(ws, [rule_set.rules.pages[number - 1] for number in numbers], partial(stored, ws))
    names = ws.files.names()
    for page, label in ws.labels.pages().items() if numbers else ():
        for number, rule, answer in zip(numbers, adopted.rules, adopted.answers(page), strict=True):
            if page.fileid in names and _contradicts(answer, label):
                raise UnbinderError(
                    f"{path}: {rule.name or f'page rule {number}'} cannot be adopted, since it contradicts the label "
                    f"on page {page.number} of {names[page.fileid]}; mend the rule or the label, or take `adopt` off"
                )


def _contradicts(answer: PageLabel, label: PageLabel) -> bool:
    spelt = Spellings([label.page_type])
    other_type = answer.page_type and label.page_type and spelt(answer.page_type) != label.page_type
    return bool(other_type) or {answer.starts_document, label.starts_document} == {True, False}


def _page_votes(rule_set: WorkspaceRules, tried: Sequence[PageId], progress: Progress) -> dict[Question, _Votes]:
    labels = rule_set.ws.labels.pages()
    pages = list(dict.fromkeys([*tried, *labels]))
    votes = rule_set.page_votes(pages, progress)
    said = {row: labels[page] for row, page in enumerate(pages) if page in labels}
    types = {row: label.page_type for row, label in said.items() if label.page_type}
    starts = {
        row: STARTS if label.starts_document else CONTINUES
        for row, label in said.items()
        if label.starts_document is not None
    }
    return {"types": _Votes(votes["types"], types, len(tried)), "starts": _Votes(votes["starts"], starts, len(tried))}


def _line_votes(rule_set: WorkspaceRules, tried: Sequence[PageId], progress: Progress) -> dict[Question, _Votes]:
    if not rule_set.rules.lines:
        return {}
    ws = rule_set.ws
    votes = []
    labels: dict[int, str] = {}
    rows = 0
    pages = list(dict.fromkeys([*tried, *(region.page for region in ws.labels.regions())]))
    progress.start("Trying line rules", len(pages))
    for page in filter(None, map(ws.parsed, pages)):
        regions = ws.labels.regions(*page.id)
        owners = word_owners(page, [region.boxes for region in regions])
        lines, fired = rule_set.line_votes(page)
        for row, each in enumerate(lines, rows):
            given = Counter(regions[owners[word]].label for word in each.line.words if word in owners)
            if given and (commonest := given.most_common(1)[0])[1] > len(each.line.words) / 2:
                labels[row] = commonest[0]
        votes.append(fired)
        rows += len(lines)
        progress.advance()
    return {"lines": _Votes(np.vstack(votes), labels, sum(map(len, votes[: len(tried)])))}


def _report(question: Question, names: Sequence[str], model: LabelModel, votes: _Votes) -> RuleReport:
    """Score each rule, and all together. Coverage is measured on the sample alone."""
    fired, labels, sampled = votes
    seen = fired[:sampled]
    whole = max(1, sampled)
    disputed = (seen @ model.class_matrix).sum(1) > 1
    rules = []
    for column, (name, answer) in enumerate(zip(names, model.answers, strict=True)):
        checked = [label == answer for row, label in labels.items() if fired[row, column]]
        shares = float(seen[:, column].sum() / whole), float((seen[:, column] & disputed).sum() / whole)
        rules.append(RuleScore(name, answer, *shares, model.accuracies[column], len(checked), sum(checked)))
    guesses = model.guesses(fired)
    checked = [guess.answer == label for row, label in labels.items() if (guess := guesses[row])]
    shares = float(seen.any(1).sum() / whole), float(disputed.sum() / whole)
    answers = Counter(guess.answer for guess in guesses[:sampled] if guess)
    together = RuleScore("all together", "", *shares, None, len(checked), sum(checked))
    return RuleReport(question, sampled, tuple(rules), together, dict(answers.most_common()))
