"""The stages in order: the one path behind the command line, HTTP and batch scoring."""

from unbinder.pipeline.parse import parse_file

__all__ = ["parse_file"]
