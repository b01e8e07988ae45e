"""Settings for how a run uses the machine."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, PositiveFloat

from unbinder.config.section import Section

MOST_WORKERS = 100_000
LONGEST_WAIT_SECONDS = 2_000_000
"""The system cannot be asked to wait much longer, and whoever asks for more means no limit."""

DeviceChoice = Literal["auto", "cpu", "cuda"]
Device = Literal["cpu", "cuda"]


class RunSettings(Section):
    workers: int | None = Field(default=None, ge=1, le=MOST_WORKERS)
    """One for each core when not given."""
    page_seconds: Annotated[PositiveFloat, AfterValidator(lambda given: min(given, LONGEST_WAIT_SECONDS))] = 300
    device: DeviceChoice = "auto"
