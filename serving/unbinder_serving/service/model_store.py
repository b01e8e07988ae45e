"""A workspace's newest models as entries in BentoML's model store."""

import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import bentoml
from bentoml.exceptions import NotFound

from unbinder.errors import UnbinderError
from unbinder.payload import key_of
from unbinder.workspace import Workspace
from unbinder.workspace.history import MODELS
from unbinder.workspace.models import Models


def store_models(ws: Workspace) -> dict[str, str]:
    """Copy the newest models to the store, unless they are there already. Returns the tag of each kind."""
    tags = {}
    models = ws.models.pinned()
    for kind, bundle in models.newest().items():
        tags[kind] = tag = f"unbinder-{kind}:{bundle.name}-{key_of(models.identity(kind))}"
        if not _stored_bundle(kind, tag):
            with suppress(NotFound):
                bentoml.models.delete(tag)
            # An entry is laid out like a workspace's `models`, where `forget` looks for copies.
            with bentoml.models.create(tag, labels={"kind": kind}) as entry:
                shutil.copytree(bundle, Path(entry.path, kind, bundle.name))
        ws.history.note_copy(Path(bentoml.models.get(tag).path), [MODELS])
    return tags


def stored_bundles(tags: Mapping[str, str]) -> dict[str, Path]:
    """The folder in the store of each kind of model."""
    bundles = {}
    for kind, tag in tags.items():
        if not (bundle := _stored_bundle(kind, tag)):
            raise UnbinderError(
                f"BentoML's store lacks the model {tag}, or `unbinder forget` has emptied it; make the Bento again"
            )
        bundles[kind] = bundle
    return bundles


def _stored_bundle(kind: str, tag: str) -> Path | None:
    with suppress(NotFound):
        return Models(Path(bentoml.models.get(tag).path)).latest(kind)
    return None
