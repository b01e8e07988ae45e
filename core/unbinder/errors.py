"""Errors a user can act on. Each message names the file, the cause and, where there is one, the remedy."""

IF_DAMAGED = (
    "Delete a damaged results.sqlite, and `unbinder run` with the same paths rebuilds it. "
    "Restore a damaged labels.sqlite from your backup."
)


class UnbinderError(Exception):
    """The command could not run. The command line prints the message and exits with status 2."""


class UnreadableFile(UnbinderError):
    """A file cannot be opened. The message is the cause alone, as it appears in the `files` table."""


class UnreadablePage(UnbinderError):
    """One page cannot be read. The message is the cause alone, as it appears in the `pages` table."""


class LimitExceeded(UnbinderError):
    """Input is past a stated limit of size, nesting or rate."""


class DiskFull(UnbinderError):
    """There is no room to write to the place that it is given."""

    def __str__(self) -> str:
        return f"{self.args[0]} cannot be written: the disk is full. Free some space and try again; nothing is lost"


class WorkspaceBusy(UnbinderError):
    """Another process is bringing the workspace up to date."""
