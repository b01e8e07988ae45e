"""Settings for taking pages apart into regions."""

from typing import Literal

from unbinder.config.section import Section


class LayoutSettings(Section):
    direction: Literal["auto", "ltr", "rtl"] = "auto"
    """Which way words and columns are read. `auto` follows the script of most of a page's words."""
    figures: bool = True
    """Whether to look for charts, photographs and drawings."""
