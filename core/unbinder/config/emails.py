"""Settings for reading emails."""

from unbinder.config.section import Section
from unbinder.records.messages import DateOrder


class EmailSettings(Section):
    date_order: DateOrder | None = None
    """How to read 1/9/2012 where nothing in its document settles it."""
