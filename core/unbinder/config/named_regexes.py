"""A setting that gives regular expressions by name."""

import re
from typing import Annotated

from pydantic import AfterValidator


def _compiling(expressions: dict[str, str]) -> dict[str, str]:
    for name, expression in expressions.items():
        try:
            re.compile(expression)
        except re.error as error:
            raise ValueError(f"{name} is not a regular expression: {error}") from error
    return expressions


NamedRegexes = Annotated[dict[str, str], AfterValidator(_compiling)]
