"""Settings for the HTTP service."""

from pydantic import PositiveFloat, PositiveInt

from unbinder.config.section import Section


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
    job_hours: PositiveFloat = 24
    """How long a job's upload and results are kept after it ends."""
