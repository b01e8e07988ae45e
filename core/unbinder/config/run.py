"""Settings for how a run uses the machine."""

from pydantic import PositiveFloat, PositiveInt

from unbinder.backend import DeviceChoice
from unbinder.config.section import Section


class RunSettings(Section):
    workers: PositiveInt | None = None
    """One for each core when not given."""
    page_seconds: PositiveFloat = 300
    device: DeviceChoice = "auto"
