"""Settings for the HTTP service."""

from typing import Annotated

from pydantic import AfterValidator, PositiveFloat, PositiveInt

from unbinder.config.section import Section

CENTURY_HOURS = 876_000
"""As good as for ever, and still a date."""


class ServeSettings(Section):
    hosts: tuple[str, ...] = ()
    """Names that the service answers to, besides this machine's own."""
    request_megabytes: PositiveInt = 200
    request_pages: PositiveInt = 200
    requests: PositiveInt = 32
    """How many uploads may be arriving, waiting or being read at once."""
    job_megabytes: PositiveInt = 8000
    job_pages: PositiveInt = 100_000
    jobs: PositiveInt = 32
    """How many jobs may be unfinished at once."""
    job_hours: Annotated[PositiveFloat, AfterValidator(lambda given: min(given, CENTURY_HOURS))] = 24
    """How long a job's upload and results are kept after it ends."""
