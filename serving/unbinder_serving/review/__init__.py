"""The review app: a workspace's pages, labels and models in a browser, for people who do not program."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fastapi import APIRouter


def review_routes(root: Path) -> "APIRouter":
    """The app's page at `/`, and its files and JSON under `/review/`. The caller guards them and reports errors."""
    # The processes that draw pages and train import this package too, and have no use for the routes.
    from unbinder_serving.review.site import site_routes

    return site_routes(root)
