"""What a page withholds, and what it says that it withholds."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Withholding:
    redactions: int = 0
    doubtful: int = 0
    pages_withheld: int = 0
    """How many pages a slip sheet stands for."""
    slip_codes: str = ""
    says: str = ""
    """Words such as "Released in part", which speak for the whole document."""
    loose_code: str = ""
    """An exemption code that stands by itself on the page, and belongs to no box."""

    @property
    def notice(self) -> str:
        return self.loose_code or self.says
