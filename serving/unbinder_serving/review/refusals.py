"""Saying in a plain sentence what is wrong with something that a person typed."""

from collections.abc import Mapping
from typing import Any

SENTENCES = {
    "missing": "{what} is missing",
    "string_too_short": "{what} cannot be empty",
    "string_too_long": "{what} can have up to {max_length:,} characters",
    "too_short": "choose at least one for {what}",
    "too_long": "{what} can hold up to {max_length:,} at once",
    "greater_than_equal": "{what} must be {ge:,} or more",
    "less_than_equal": "{what} must be {le:,} or less",
    "int_parsing": "{what} must be a whole number",
    "int_from_float": "{what} must be a whole number",
    "int_type": "{what} must be a whole number",
}
NOUNS = {"page_type": "type", "count": "number to draw", "offset": "place in the list", "number": "page number"}


def plain_refusal(fault: Mapping[str, Any]) -> str:
    """A sentence for one of pydantic's errors."""
    name = next(part for part in reversed(fault["loc"]) if isinstance(part, str))
    sentence = SENTENCES.get(fault["type"], "{what} is not one that this screen can use; go back and try again")
    return sentence.format(what=f"the {NOUNS.get(name, name.replace('_', ' '))}", **fault.get("ctx", {})) + "."
