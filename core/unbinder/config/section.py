"""The base of every settings section, and how one is read from YAML."""

from pathlib import Path
from typing import Any, Self

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError

from unbinder.errors import UnbinderError

PLAIN_FAULTS = {
    "extra_forbidden": "no such setting",
    "tuple_type": "write a list, in square brackets",
    "model_type": "write settings here as `name: value`, indented below their heading",
}


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key. PyYAML keeps the last, so a block pasted at the end would undo an earlier one."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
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
        try:
            return cls.model_validate(yaml.load(path.read_bytes(), _Loader) or {})
        except OSError as error:
            raise UnbinderError(f"{path}: {error.strerror}") from error
        except yaml.YAMLError as error:
            raise UnbinderError(f"{path} is not valid YAML: {error}") from error
        except ValidationError as error:
            faults = (
                f"{'.'.join(map(str, fault['loc'])) or 'the file'}: "
                + PLAIN_FAULTS.get(fault["type"], fault["msg"].removeprefix("Value error, "))
                for fault in error.errors()
            )
            raise UnbinderError(f"{path}: {'; '.join(faults)}") from error
