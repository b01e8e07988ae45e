"""Which documents a coder should read next."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import cycle, islice
from typing import Literal

from unbinder.payload import key_of
from unbinder.pipeline.stages import RANKING
from unbinder.queries.coders import codings
from unbinder.queries.coding_votes import Coding
from unbinder.queries.stored import suggested_codes
from unbinder.records.codes import Ranking
from unbinder.workspace import Workspace
from unbinder.workspace.results import COLLECTION
from unbinder.workspace.samples import get_sample

Reason = Literal["rare", "random", "second", "audit"]

TURNS: tuple[Reason, ...] = ("rare", "second", "rare", "random")
"""Documents drawn at random turn up the codes that the model has never seen."""


@dataclass(frozen=True, slots=True)
class CodingTask:
    docid: str
    reason: Reason
    code: str = ""
    """The rare code that the document may have. Showing it to the coder would lead them."""


def coding_queue(ws: Workspace, coder: str, count: int = 20, skip: Collection[str] = ()) -> list[CodingTask]:
    """The next documents for one coder. `skip` holds those passed over, or open on someone else's screen."""
    ranking = ws.results.get(RANKING, COLLECTION) or Ranking()
    coded = codings(ws)
    taken = {*skip, *coded}
    # Coders start at different places, so that two who work at once do not read the same documents.
    start = int(key_of(coder), 16) % (len(ranking.shuffled) or 1)
    queues: dict[Reason, Iterator[CodingTask]] = {
        "rare": _rarest_first(ranking, coded, taken),
        "random": (
            CodingTask(d, "random") for d in ranking.shuffled[start:] + ranking.shuffled[:start] if d not in taken
        ),
        "second": (
            CodingTask(docid, "second")
            for docid, coding in coded.items()
            if docid not in skip and _wants_second(coding, coder, ws.settings.codes.second_coder_share)
        ),
    }
    tasks: list[CodingTask] = []
    # The turn follows the work done, so that asking for one document at a time visits every queue.
    done = sum(coder in coding.by_coder for coding in coded.values())
    for turn in islice(cycle(TURNS), done % len(TURNS), None):
        if len(tasks) >= count or not queues:
            break
        if turn not in queues:
            continue
        if not (task := next(queues[turn], None)):
            del queues[turn]
        elif ws.pages.document(task.docid):
            tasks.append(task)
            taken.add(task.docid)
    return tasks


def audit_queue(ws: Workspace, sample: int) -> list[CodingTask]:
    """The documents to code before the report can correct the code counts by this audit.

    They are those that now start on any of its pages: the uncoded first, then those coded before a code was added.
    """
    drawn = get_sample(ws, sample)
    coded = codings(ws)
    pages = drawn.pages or [page for stratum in drawn.strata for page in stratum.members]
    docids = [page.docid for page in pages if ws.pages.document(page.docid)]
    uncoded = [docid for docid in docids if docid not in coded and suggested_codes(ws, docid).legible]
    outdated = [docid for docid in docids if docid in coded and coded[docid].unasked]
    return [CodingTask(docid, "audit") for docid in (*uncoded, *outdated)]


def _rarest_first(ranking: Ranking, coded: Mapping[str, Coding], taken: set[str]) -> Iterator[CodingTask]:
    """The likeliest documents for each code, which gets turns in inverse proportion to its examples so far."""
    examples = Counter(code for coding in coded.values() for code in coding.codes)
    # Turns already spent on a code count against it, or one with no more examples to find would hold the queue.
    spent = {code: _leading(docids, taken) for code, docids in ranking.likeliest.items()}
    candidates = {code: iter(docids) for code, docids in ranking.likeliest.items()}
    while candidates:
        code = min(candidates, key=lambda code: (examples[code] + 1) * (spent[code] + 1))
        if docid := next((docid for docid in candidates[code] if docid not in taken), None):
            spent[code] += 1
            yield CodingTask(docid, "rare", code)
        else:
            del candidates[code]


def _leading(docids: Collection[str], taken: set[str]) -> int:
    """How many documents at the head of the list are taken."""
    return next((place for place, docid in enumerate(docids) if docid not in taken), len(docids))


def _wants_second(coding: Coding, coder: str, share: float) -> bool:
    # An id is a hash, so the choice is a random one that owes nothing to what the first coder said.
    chosen = int(coding.docid, 16) < share * 16 ** len(coding.docid)
    return chosen and len(coding.by_coder) == 1 and coder not in coding.by_coder and coding.settled is None
