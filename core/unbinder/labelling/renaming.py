"""Renaming a page type, a region label or a code in everyone's labels. A name that exists already merges the two."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Literal

from unbinder.discovery import cluster_names, name_cluster
from unbinder.errors import UnbinderError
from unbinder.queries.coders import codebook
from unbinder.records.documents import UNKNOWN
from unbinder.records.labels import NO_CODES, OTHER, CodeLabel, Label, PageLabel, RegionLabel
from unbinder.spelling import Spellings
from unbinder.workspace import Workspace
from unbinder.workspace.code_history import code_history
from unbinder.workspace.labels import Change
from unbinder.workspace.shared_labels import RENAMING

NameKind = Literal["type", "label", "code"]

RESERVED = {"type": UNKNOWN, "label": OTHER, "code": NO_CODES}


def names_in_use(ws: Workspace, kind: NameKind) -> Mapping[str, int]:
    """Each name that people have given, and how often."""
    if kind == "code":
        names = [code.name for code in codebook(ws)]
        spelt = Spellings(names)
        counts = Counter(spelt(code) for label in ws.labels.codes() for code in label.codes)
        return {name: counts[name] for name in names if name in counts}
    if kind == "label":
        return {name: count for name, count in ws.labels.count_by(RegionLabel, "label").items() if name != OTHER}
    labelled = ws.labels.count_by(PageLabel, "page_type")
    return labelled | {name: 0 for name in cluster_names(ws).values() if name not in labelled}


def rename(ws: Workspace, kind: NameKind, old: str, new: str, who: str) -> Change:
    """Rename it in one change, which can be undone. A model keeps the old name until it is trained again."""
    names = names_in_use(ws, kind)
    if (old := Spellings(names)(old)) not in names:
        raise UnbinderError(f"nobody has given the {kind} {old!r}; those in use are {', '.join(names) or 'none yet'}")
    new = Spellings([RESERVED[kind], *(name for name in names if name != old)])(new.strip())
    if new in ("", RESERVED[kind]) or (kind == "code" and ";" in new):
        raise UnbinderError(f"a {kind} cannot be named {new!r}; choose another name")
    change = ws.labels.add(list(_renamed(ws, kind, old, new)), who, RENAMING)
    for cluster in (cluster for cluster, name in cluster_names(ws).items() if (kind, name) == ("type", old)):
        name_cluster(ws, cluster, new, who)
    return change


def _renamed(ws: Workspace, kind: NameKind, old: str, new: str) -> Iterator[Label]:
    if kind == "type":
        yield from (replace(each, page_type=new) for each in ws.labels.pages().values() if each.page_type == old)
    elif kind == "label":
        yield from (replace(each, label=new) for each in ws.labels.regions() if each.label == old)
    else:
        yield from _renamed_codes(ws, old, new)


def _renamed_codes(ws: Workspace, old: str, new: str) -> Iterator[CodeLabel]:
    """The code labels that change. One that lacked the old code lacks the new, and none gains a say on another code.

    Where two codes are merged, a document lacks the merged one only if its coder looked for both.
    """
    history = code_history(ws)
    spelt = Spellings([old, new])
    merged = {old, new} & set(map(spelt, history.in_use))
    for label in ws.labels.codes():
        codes = {new if spelt(code) == old else code for code in label.codes}
        before = set(map(spelt, (*label.codes, *history.considered(label))))
        considered = before | {new} if new in map(spelt, codes) or merged <= before else before - {new}
        if codes != set(label.codes) or considered != before:
            yield replace(label, codes=tuple(sorted(codes)), considered=tuple(sorted(considered)))
