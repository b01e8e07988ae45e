"""The user's named regexes, each seen on a line and on the lines around it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from unbinder.user_regex import UserRegex

EDGE = "<edge>"


@dataclass(frozen=True, slots=True)
class Patterns:
    regexes: Mapping[str, str] = field(default_factory=dict)
    reach: int = 1
    """How many lines either side of a line are searched too."""

    def windows(self, lines: Sequence[str]) -> list[list[str]]:
        """For each line of one document, the regexes found near it: `total@-1` means on the line before.

        A neighbour that would lie outside the document is flagged, as `<edge>@-1`.
        """
        compiled = {name: UserRegex(regex, ignore_case=False, by_line=False) for name, regex in self.regexes.items()}
        found = [[name for name, regex in compiled.items() if regex.is_in(line)] for line in lines]
        return [
            [
                f"{name}@{offset:+d}"
                for offset in range(-self.reach, self.reach + 1)
                for name in (found[number + offset] if 0 <= number + offset < len(lines) else [EDGE])
            ]
            for number in range(len(lines))
        ]
