"""The base of every settings section, and how one is read from YAML."""

from itertools import chain
from pathlib import Path
from typing import Any, Self

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError

from unbinder.errors import LimitExceeded, UnbinderError

MAX_BYTES = 2_000_000
MAX_VALUES = 200_000
PLAIN_FAULTS = {
    "extra_forbidden": "no such setting",
    "tuple_type": "write a list, in square brackets",
    "model_type": "write settings here as `name: value`, indented below their heading",
}


class _Loader(yaml.SafeLoader):
    def construct_document(self, node: yaml.Node) -> Any:
        """Refuse too many values.

        Aliases let a few lines stand for billions of values, or for a list that holds itself.
        """
        waiting, count = [node], 1
        while waiting:
            if not isinstance(inner := waiting.pop(), yaml.ScalarNode):
                parts = inner.value if isinstance(inner, yaml.SequenceNode) else [*chain(*inner.value)]
                waiting += parts
                if (count := count + len(parts)) > MAX_VALUES:
                    raise yaml.YAMLError(f"it holds more than {MAX_VALUES:,} values, with each *alias written out")
        return super().construct_document(node)

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        """Name the line of a value that cannot be read.

        PyYAML lets Python's own errors out for what only looks like a date or a number, such as 2024-13-45.
        """
        try:
            value = super().construct_object(node, deep)
            if isinstance(value, str):
                value.encode()  # half of a surrogate pair can be spelt in YAML, but not stored
        except (ValueError, LookupError, AttributeError):
            line = node.start_mark.line + 1
            raise yaml.YAMLError(f"line {line}: {node.value[:40]!r} cannot be read; put it in single quotes") from None
        return value

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        """Refuses a repeated key. PyYAML keeps the last, so a block pasted at the end would undo an earlier one."""
        node = super().compose_mapping_node(anchor)
        lines: dict[str, int] = {}
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
            if key.value in lines:
                places = f"lines {lines[key.value]} and {key.start_mark.line + 1}"
                raise yaml.YAMLError(f"`{key.value}` is given twice, on {places}; join the two")
            lines[key.value] = key.start_mark.line + 1
        return node


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    @classmethod
    def from_yaml(cls, path: Path) -> Self:
        """Read and check a YAML file. Raises UnbinderError with the place of each fault."""
        try:
            if path.stat().st_size > MAX_BYTES:
                raise LimitExceeded(f"{path} is larger than {MAX_BYTES:,} bytes; check that it is the right file")
            return cls.model_validate(yaml.load(path.read_bytes(), _Loader) or {})
        except OSError as error:
            raise UnbinderError(f"{path}: {error.strerror}") from error
        except yaml.YAMLError as error:
            raise UnbinderError(f"{path} is not valid YAML: {error}") from error
        except (RecursionError, OverflowError) as error:
            raise LimitExceeded(f"{path} nests too deep, or has too large a number; simplify it") from error
        except ValidationError as error:
            faults = (
                f"{'.'.join(map(str, fault['loc'])) or 'the file'}: "
                + PLAIN_FAULTS.get(fault["type"], fault["msg"].removeprefix("Value error, "))
                for fault in error.errors()
            )
            raise UnbinderError(f"{path}: {'; '.join(faults)}") from error
