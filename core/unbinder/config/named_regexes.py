"""A setting that gives regular expressions by name."""

from typing import Annotated

from pydantic import AfterValidator

from unbinder.errors import UnbinderError
from unbinder.user_regex import UserRegex


def _compiling(expressions: dict[str, str]) -> dict[str, str]:
    for name, expression in expressions.items():
        try:
            UserRegex(expression)
        except UnbinderError as error:
            raise ValueError(f"{name}: {error}") from error
    return expressions


NamedRegexes = Annotated[dict[str, str], AfterValidator(_compiling)]
