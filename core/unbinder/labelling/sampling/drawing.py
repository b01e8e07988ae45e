"""Drawing a sample."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from unbinder.errors import UnbinderError
from unbinder.labelling.sampling import targeted
from unbinder.labelling.sampling.mix import mix
from unbinder.labelling.sampling.pool import Pool, Rows, gather_pool
from unbinder.payload import key_of
from unbinder.records.documents import PageId
from unbinder.shuffling import shuffled
from unbinder.workspace import Workspace
from unbinder.workspace.samples import AUDITS, Sample, Strategy, Stratum, Unit


def draw(
    ws: Workspace,
    strategy: Strategy = "mix",
    count: int = 20,
    unit: Unit = "pages",
    *,
    by: str = "file",
    salt: str = "",
    page_type: str | None = None,
    cluster: int | None = None,
    regions: bool = False,
    skip: Sequence[PageId] = (),
) -> Sample:
    """Draw unlabelled items: `count` in all, or from each stratum. To store an audit, give it to `record_sample`.

    With `regions`, an item is unlabelled until it has region labels. `skip` holds those passed over, or given to
    someone else. These two, `page_type` and `cluster` narrow the population, so the sample is no audit.
    """
    if count < 1:
        raise UnbinderError("a sample needs a count of at least 1")
    pool = gather_pool(ws, unit, regions)
    if not pool.fileids:
        raise UnbinderError(f"{ws.root} has no {unit} to sample yet; add readable files with `unbinder run` first")
    if strategy in ("uncertain", "rare") and not ws.models.latest("pages"):
        raise UnbinderError(f"the {strategy} strategy needs a model; run `unbinder train pages`, or use the default")
    if strategy == "cluster" and not pool.typical:
        raise UnbinderError("there are no clusters to sample from; run `unbinder discover` first")
    wanted = ~pool.among(skip)
    if page_type:
        wanted &= np.array(pool.types, object) == page_type
    if cluster is not None:
        wanted &= pool.clusters == cluster
    among = np.flatnonzero(wanted)
    by = by if strategy == "stratified" else ""
    if strategy in AUDITS:
        groups = _groups(ws, pool, by) if by else ["all"] * len(wanted)
        strata = audit_strata(pool, groups, count, key_of(salt, unit, by), among)
    else:
        members = pool.pages(choose(pool, strategy, count, salt, among))
        strata = (Stratum(strategy, int((~pool.labelled[among]).sum()), members),)
    sample = Sample(strategy, unit, salt, strata, by, narrowed=regions or not wanted.all())
    if sample.audit and unit == "documents":
        return replace(sample, pages=tuple(_pages_of(ws, [first for each in strata for first in each.members])))
    return sample


def audit_strata(pool: Pool, groups: Sequence[str], count: int, salt: str, among: Rows) -> tuple[Stratum, ...]:
    """The labelled items, with certainty, and a simple random sample of the rest of each group."""
    # Were the order kept as labels arrive, the items that people pass over would head every later draw.
    order = among[shuffled(pool.keys[among], key_of(salt, int(pool.keys[pool.labelled].sum())))]
    known, rows = order[pool.labelled[order]], order[~pool.labelled[order]]
    names, places = targeted.numbered(groups)
    rows = rows[np.argsort(places[rows], kind="stable")]
    parts = np.split(rows, np.searchsorted(places[rows], range(1, len(names))))
    strata = [Stratum(name, len(part), pool.pages(part[:count])) for name, part in zip(names, parts, strict=True)]
    strata.append(Stratum("already labelled", len(known), pool.pages(known), certain=True))
    return tuple(stratum for stratum in strata if stratum.population)


def choose(pool: Pool, strategy: Strategy, count: int, salt: str, among: Rows) -> Rows:
    """The rows of a targeted sample."""
    order = among[shuffled(pool.keys[among], salt)]
    rows = order[~pool.labelled[order]]
    if strategy == "mix":
        return mix(pool, rows, order[pool.labelled[order]], count)
    orders = {"uncertain": targeted.uncertain, "rare": targeted.rare, "cluster": targeted.per_cluster}
    return orders[strategy](pool, rows, count)


def pages_to_review(ws: Workspace, sample: Sample) -> list[PageId]:
    """The drawn pages, or every page of the drawn documents."""
    return sample.drawn if sample.unit == "pages" else _pages_of(ws, sample.drawn)


def _pages_of(ws: Workspace, firsts: Sequence[PageId]) -> list[PageId]:
    documents = ((first, ws.pages.document(first.docid)) for first in firsts)
    return [page for first, document in documents for page in (document.pages if document else [first])]


def _groups(ws: Workspace, pool: Pool, by: str) -> Sequence[str]:
    if by == "type":
        return pool.types
    if by == "cluster":
        return [str(cluster) if cluster > 0 else "none" for cluster in pool.clusters.tolist()]
    index = ws.settings.index
    if by not in (choices := ["file", "batch", "type", "cluster", *index.metadata_names]):
        raise UnbinderError(f"cannot stratify by {by!r}; choose one of {', '.join(choices)}")
    names = {
        file.fileid: {"file": file.name, "batch": file.batch}.get(by) or index.metadata_of(file).get(by, "")
        for file in ws.files.with_pages()
    }
    return [names[fileid] for fileid in pool.fileids]
