"""The stages in order: the one path behind the command line, HTTP and batch scoring."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from unbinder.pipeline.parse import parse_file
else:

    def __getattr__(name: str) -> object:
        """Importing the reader takes a while, and a run starts its first worker before that."""
        if name != "parse_file":
            raise AttributeError(name)
        from unbinder.pipeline.parse import parse_file

        return parse_file


__all__ = ["parse_file"]
