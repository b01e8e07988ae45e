"""Taking files out of a collection for good, and taking that back."""

from collections.abc import Sequence
from typing import Any

from unbinder.errors import UnbinderError
from unbinder.progress import SILENT, Progress
from unbinder.workspace import Workspace
from unbinder_serving.api.collection import PathLike, refresh, run
from unbinder_serving.runtime import open_runtime


def forget(ws: Workspace, names: Sequence[str], *, progress: Progress = SILENT) -> None:
    """Take files out of the collection, its samples and its models, and train those models again from what remains."""
    from unbinder.pipeline.withdrawal import forget_files, remove_marked_models

    forget_files(ws, names, progress)
    marked = ws.models.marked()
    cards = {kind: ws.models.card(kind) or {} for kind, bundle in ws.models.newest().items() if bundle in marked}
    remove_marked_models(ws, progress)
    refresh(ws, progress=progress)
    for kind in sorted(cards, key=lambda kind: kind != "pages"):  # the others learn from its documents
        try:
            _train_again(ws, kind, cards[kind].get("recipe") or {}, progress)
        except UnbinderError as error:
            progress.note(f"The {kind} model is deleted, and could not be trained again: {error}")
        refresh(ws, progress=progress)


def restore_forgotten(
    ws: Workspace, names: Sequence[str], *, paths: Sequence[PathLike] = (), progress: Progress = SILENT
) -> bool:
    """Add forgotten files again, from `paths` if they have moved. Returns whether every file and page could be read."""
    from unbinder.pipeline.withdrawal import restore_files

    known_paths = restore_files(ws, names)
    return run(ws, paths or known_paths, progress=progress)


def _train_again(ws: Workspace, kind: str, recipe: dict[str, Any], progress: Progress) -> None:
    from unbinder_training.trainers import TRAINERS

    if kind not in TRAINERS:
        raise UnbinderError("run `unbinder discover`")
    train, defaults = TRAINERS[kind]
    with open_runtime(ws.settings, progress=progress) as runtime:
        train(ws, type(defaults(ws.settings)).model_validate(recipe), runtime, ws.settings.run.device)
