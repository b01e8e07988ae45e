"""The base of every settings section, and how one is read from YAML."""

from pathlib import Path
from typing import Self

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError

from unbinder.errors import UnbinderError


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    @classmethod
    def from_yaml(cls, path: Path) -> Self:
        try:
            return cls.model_validate(yaml.safe_load(path.read_bytes()) or {})
        except OSError as error:
            raise UnbinderError(f"{path}: {error.strerror}") from error
        except yaml.YAMLError as error:
            raise UnbinderError(f"{path} is not valid YAML: {error}") from error
        except ValidationError as error:
            faults = (
                f"{'.'.join(map(str, fault['loc'])) or 'the file'}: "
                + ("no such setting" if fault["type"] == "extra_forbidden" else fault["msg"])
                for fault in error.errors()
            )
            raise UnbinderError(f"{path}: {'; '.join(faults)}") from error
