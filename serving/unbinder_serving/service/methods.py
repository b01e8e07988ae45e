"""The service's typed methods. BentoML publishes their schema, from which its client makes a method of each.

Requests reach them through `routes`, because BentoML's own reader of forms has no limit on size and fetches URLs.
"""

from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Any

import bentoml
from anyio import to_thread
from fastapi import HTTPException
from pydantic import ValidationError

from unbinder.errors import UnbinderError
from unbinder.layex.tidy import check_settings
from unbinder_serving.service import answers, replies
from unbinder_serving.service.state import ServerState

Method = Callable[..., Awaitable[Any]]

METHODS: dict[str, Method] = {}
"""Each method's undecorated function, by name."""


def _served(method: Method) -> Any:
    """Declare a method to BentoML, and list it for `routes`."""
    METHODS[method.__name__] = method
    return bentoml.api(route=f"/v1/{method.__name__}")(method)


class FileMethods:
    """The methods that take one file and answer while the client waits."""

    server: ServerState

    @_served
    async def parse(self, file: Path) -> replies.Parsed:
        """Every page's text, and its regions in reading order with their words and cells."""
        return await self.server.answer(file, answers.parse)

    @_served
    async def classify(self, file: Path) -> replies.Classified:
        """Every page's type, and the documents that the pages make up."""
        return await self.server.answer(file, answers.classify)

    @_served
    async def tag(self, file: Path) -> replies.Tagged:
        """The regions that the workspace's tagger finds, and each document's fields."""
        return await self.server.answer(file, answers.tag)

    @_served
    async def values(self, file: Path) -> replies.Values:
        """Each document's typed, taught and calculated columns, with the place of each value."""
        return await self.server.answer(file, answers.values)

    @_served
    async def embed(self, file: Path) -> replies.Embedded:
        """Every page's image vector and text vector, each of length 1."""
        return await self.server.answer(file, answers.embed)

    @_served
    async def cluster(self, file: Path) -> replies.Clustered:
        """The nearest of the clusters that `unbinder discover` found, for every page."""
        return await self.server.answer(file, answers.cluster)

    @_served
    async def tables(self, file: Path, pivot: bool = False, layex: str = "") -> replies.Tables:
        """Each table of a PDF, a scan, a workbook or a CSV file, as tidy records."""
        settings = self.server.settings.layex
        given = {"patterns": [{"pattern": layex}], "default_patterns": False} if layex else {}
        try:
            settings = settings.model_validate(settings.model_dump() | given | {"pivot": pivot or settings.pivot})
            await to_thread.run_sync(check_settings, settings)
        except ValidationError as error:
            raise HTTPException(422, f"layex: {error.errors()[0]['msg']}") from None
        except UnbinderError as error:
            raise HTTPException(422, str(error)) from None
        return await self.server.answer(file, partial(answers.tables, settings))
