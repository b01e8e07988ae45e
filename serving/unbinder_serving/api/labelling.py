"""Choosing what to label, and moving labels in and out."""

import getpass
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from unbinder.progress import SILENT, Progress
from unbinder.workspace import Workspace
from unbinder.workspace.labels import Change
from unbinder.workspace.outputs import record_output
from unbinder.workspace.samples import Strategy, Unit, get_sample
from unbinder.workspace.search import known_type
from unbinder_serving.api.collection import PathLike, refresh
from unbinder_serving.api.redactions import apply_redaction_labels

if TYPE_CHECKING:
    from unbinder.labelling.label_studio.reading import Imported
    from unbinder.labelling.renaming import NameKind
    from unbinder.labelling.rules.weighing import RuleReport
    from unbinder.labelling.sampling.sample_sheets import SampleFiles

REVIEW_ORIGIN = "review"
"""The origin of labels that were given one at a time, and not in a sheet."""


def import_labels(
    ws: Workspace, sheet: PathLike, who: str | None = None, *, progress: Progress = SILENT
) -> tuple[int, int]:
    """Store a sheet's labels, all or none. Returns how many it held, and how many of those were new or changed."""
    from unbinder.labelling.label_sheets import read_label_sheet

    who = who or getpass.getuser()
    labels = read_label_sheet(ws, Path(sheet), who)
    change = ws.labels.add(labels, who, origin=Path(sheet).name)
    if Path(sheet).with_name("files.csv").exists():  # an edited export, which the next one may now replace
        record_output(ws, Path(sheet))
    apply_redaction_labels(ws, progress=progress)
    return len(labels), change.stored


def export_labels(ws: Workspace, to: PathLike) -> dict[str, int]:
    """Write sheets that `import_labels` reads back. Returns the number of rows in each."""
    from unbinder.labelling.label_export import write_label_sheets

    return write_label_sheets(ws, Path(to))


def import_label_studio(ws: Workspace, file: PathLike, who: str | None = None) -> "Imported":
    """Store the annotations of a Label Studio export."""
    from unbinder.labelling.label_studio import import_tasks

    return import_tasks(ws, Path(file), who or getpass.getuser())


def export_label_studio(
    ws: Workspace, to: PathLike, sample: int | None = None, *, progress: Progress = SILENT
) -> tuple[int, int]:
    """Write a sample's pages, or the labelled ones, as tasks. Returns how many were written, and how many unread."""
    from unbinder.labelling.label_studio.writing import export_tasks, labelled_pages
    from unbinder.labelling.sampling import pages_to_review
    from unbinder.labelling.sampling.suggesting import suggested_labels

    pages = labelled_pages(ws) if sample is None else pages_to_review(ws, get_sample(ws, sample))
    written = export_tasks(ws, pages, Path(to), partial(suggested_labels, ws), progress)
    return written, len(pages) - written


def undo(ws: Workspace, change: int, who: str) -> Change:
    """Take back a change to the labels, except where someone has labelled the same thing since."""
    undone = ws.labels.undo(change, who)
    apply_redaction_labels(ws)
    return undone


def names_in_use(ws: Workspace, kind: "NameKind") -> Mapping[str, int]:
    """Each page `type`, region `label` or `code` that people have given, and how often."""
    from unbinder.labelling import renaming

    return renaming.names_in_use(ws, kind)


def rename(ws: Workspace, kind: "NameKind", old: str, new: str, who: str | None = None) -> Change:
    """Rename a page `type`, region `label` or `code` in every label, or merge it into another."""
    from unbinder.labelling import renaming

    return renaming.rename(ws, kind, old, new, who or getpass.getuser())


def labels_waiting(ws: Workspace) -> bool:
    """Whether labels, or a page model, have changed since the results were last brought up to date."""
    from unbinder.pipeline.stage_runner import stale_chains
    from unbinder.pipeline.stages import SPLIT
    from unbinder.pipeline.work import Keys

    return any(stale_chains(Keys(ws, SPLIT)))


def sample(
    ws: Workspace,
    strategy: Strategy = "mix",
    count: int = 20,
    unit: Unit = "pages",
    *,
    to: PathLike | None = None,
    page_type: str | None = None,
    regions: bool = False,
    progress: Progress = SILENT,
    **options: Any,
) -> "SampleFiles":
    """Draw and record a sample, and write its PDF and its sheet. `options` are `by`, `salt` and `cluster`."""
    from unbinder.labelling.sampling import draw
    from unbinder.labelling.sampling.sample_sheets import write_review

    refresh(ws, progress=progress)
    page_type = page_type and known_type(ws, page_type)
    drawn = draw(ws, strategy, count, unit, page_type=page_type, regions=regions, **options)
    return write_review(ws, drawn, Path(to or ws.root / "samples"), regions)


def try_rules(
    ws: Workspace, file: Path | None = None, to: Path | None = None, *, progress: Progress = SILENT
) -> tuple[list["RuleReport"], dict[Path, int]]:
    """Make a file the workspace's rules and weigh them. Also returns the rows of each sheet written to `to`."""
    from unbinder.labelling.rules.weighing import weigh_rules
    from unbinder.labelling.sampling.sample_sheets import write_rule_sheets

    return weigh_rules(ws, file, progress), write_rule_sheets(ws, to) if to else {}
