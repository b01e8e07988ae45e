"""Trying a rules file on the collection: how much each rule covers, where rules disagree, and how right they are."""

import shutil
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from unbinder.config.label_rules import RULES_FILE
from unbinder.errors import UnbinderError
from unbinder.labelling.rules.label_model import Fired, LabelModel, fit_label_model
from unbinder.labelling.rules.rulebook import CONTINUES, STARTS, WEIGHED, Question, Rulebook, Weighed
from unbinder.labelling.sampling.pool import gather_pool
from unbinder.payload import key_of
from unbinder.pipeline.page_rules import PageRules
from unbinder.pipeline.stored import stored
from unbinder.predict.regions.anchoring import word_owners
from unbinder.progress import SILENT, Progress
from unbinder.records.documents import PageId
from unbinder.records.labels import PageLabel
from unbinder.shuffling import shuffled
from unbinder.spelling import Spellings
from unbinder.workspace import Workspace
from unbinder.workspace.results import COLLECTION

PAGES_TRIED = 5000
PAGES_TRIED_FOR_LINES = 500


@dataclass(frozen=True, slots=True)
class Tally:
    """Of one rule, or of all of them together."""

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
class Findings:
    question: Question
    items: int
    rules: tuple[Tally, ...]
    together: Tally
    answers: dict[str, int]
    """How many items are given each answer."""


def weigh_rules(ws: Workspace, path: Path | None = None, progress: Progress = SILENT) -> list[Findings]:
    """Fit the label model. The file at `path` becomes the workspace's rules once it has run without a fault."""
    own = ws.root / RULES_FILE
    if not (path or own.exists()):
        raise UnbinderError(f"{ws.root} has no {RULES_FILE}; give a rules file, such as configs/rules-example.yaml")
    book, pool = Rulebook(ws, path), gather_pool(ws, "pages")
    if not (book.rules.pages or book.rules.lines):
        raise UnbinderError(f"{path or own} has no rules; list some under `pages` or `lines`")
    if not (tried := pool.pages(shuffled(pool.keys, "rules")[:PAGES_TRIED])):
        raise UnbinderError(f"no page in {ws.root} has any content yet; add files with `unbinder run` first")
    _check_adopted(book, path or own)
    evidence = _page_evidence(book, tried, progress) | _line_evidence(book, tried[:PAGES_TRIED_FOR_LINES], progress)
    models, findings = dict(book.models), []
    for question, (fired, labels, sampled) in evidence.items():
        if ballots := book.ballots[question]:
            answers = [answer for _, answer in ballots]
            spelt = Spellings(answers)
            labels = {row: spelt(label) for row, label in labels.items()}
            models[question] = model = fit_label_model(answers, fired, labels)
            names = [rule.name or rule.text or f"rule {number}" for number, (rule, _) in enumerate(ballots, 1)]
            findings.append(tally(question, names, model, fired, labels, sampled))
    if path and not (own.exists() and own.read_bytes() == path.read_bytes()):
        if own.exists():
            kept = shutil.copy(own, own.with_name(f"rules-{key_of(own.read_bytes().hex())[:8]}.yaml"))
            progress.note(f"The rules used until now are kept in {kept}.")
        shutil.copyfile(path, own)
    ws.results.put(WEIGHED, COLLECTION, book.key, Weighed(models))
    return findings


def _check_adopted(book: Rulebook, path: Path) -> None:
    ws = book.ws
    numbers = [number for number, rule in enumerate(book.rules.pages, 1) if rule.adopt]
    adopted = PageRules(ws, [book.rules.pages[number - 1] for number in numbers], partial(stored, ws))
    held = ws.files.names()
    for page, label in ws.labels.pages().items() if numbers else ():
        for number, rule, answer in zip(numbers, adopted.rules, adopted.answers(page), strict=True):
            if page.fileid in held and _contradicts(answer, label):
                raise UnbinderError(
                    f"{path}: {rule.name or f'page rule {number}'} cannot be adopted, since it contradicts the label "
                    f"on page {page.number} of {held[page.fileid]}; mend the rule or the label, or take `adopt` off"
                )


def _contradicts(answer: PageLabel, label: PageLabel) -> bool:
    spelt = Spellings([label.page_type])
    other_type = answer.page_type and label.page_type and spelt(answer.page_type) != label.page_type
    return bool(other_type) or {answer.starts_document, label.starts_document} == {True, False}


Evidence = dict[Question, tuple[Fired, dict[int, str], int]]
"""The votes, people's labels by row, and how many rows at the start are the random sample."""


def _page_evidence(book: Rulebook, tried: Sequence[PageId], progress: Progress) -> Evidence:
    labels = book.ws.labels.pages()
    pages = list(dict.fromkeys([*tried, *labels]))
    votes = book.page_votes(pages, progress)
    said = {row: labels[page] for row, page in enumerate(pages) if page in labels}
    types = {row: label.page_type for row, label in said.items() if label.page_type}
    starts = {
        row: STARTS if label.starts_document else CONTINUES
        for row, label in said.items()
        if label.starts_document is not None
    }
    return {"types": (votes["types"], types, len(tried)), "starts": (votes["starts"], starts, len(tried))}


def _line_evidence(book: Rulebook, tried: Sequence[PageId], progress: Progress) -> Evidence:
    if not book.rules.lines:
        return {}
    ws, votes, labels, rows = book.ws, [], {}, 0
    pages = list(dict.fromkeys([*tried, *(region.page for region in ws.labels.regions())]))
    progress.start("Trying line rules", len(pages))
    for page in filter(None, map(ws.parsed, pages)):
        regions = ws.labels.regions(*page.id)
        owners = word_owners(page, [region.boxes for region in regions])
        lines, fired = book.line_votes(page)
        for row, each in enumerate(lines, rows):
            given = Counter(regions[owners[word]].label for word in each.line.words if word in owners)
            if given and (commonest := given.most_common(1)[0])[1] > len(each.line.words) / 2:
                labels[row] = commonest[0]
        votes.append(fired)
        rows += len(lines)
        progress.advance()
    return {"lines": (np.vstack(votes), labels, sum(map(len, votes[: len(tried)])))}


def tally(
    question: Question, names: Sequence[str], model: LabelModel, fired: Fired, labels: Mapping[int, str], sampled: int
) -> Findings:
    """Coverage is measured on the first `sampled` rows, since labelled items are no fair sample."""
    seen, whole = fired[:sampled], max(1, sampled)
    disputed = (seen @ model.ballots).sum(1) > 1
    rules = []
    for column, (name, answer) in enumerate(zip(names, model.answers, strict=True)):
        checked = [label == answer for row, label in labels.items() if fired[row, column]]
        shares = float(seen[:, column].sum() / whole), float((seen[:, column] & disputed).sum() / whole)
        rules.append(Tally(name, answer, *shares, model.accuracies[column], len(checked), sum(checked)))
    guesses = model.guesses(fired)
    checked = [guess.answer == label for row, label in labels.items() if (guess := guesses[row])]
    shares = float(seen.any(1).sum() / whole), float(disputed.sum() / whole)
    answers = Counter(guess.answer for guess in guesses[:sampled] if guess)
    together = Tally("all together", "", *shares, None, len(checked), sum(checked))
    return Findings(question, sampled, tuple(rules), together, dict(answers.most_common()))
