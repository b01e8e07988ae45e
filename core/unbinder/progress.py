"""How long work tells its caller where it has got to."""

from dataclasses import dataclass


class Progress:
    """Receives the progress of long work, and shows nothing. The command line and the review app override it."""

    def start(self, activity: str, total: int) -> None:
        """A new activity of `total` steps has begun."""

    def advance(self, steps: int = 1) -> None:
        pass

    def note(self, message: str) -> None:
        """Something the user should read."""


SILENT = Progress()


class HeldProgress(Progress):
    """Keeps its counts back until `release`, so that work done side by side is shown one activity at a time."""

    def __init__(self, shown: Progress) -> None:
        self._shown = shown
        self._held: list[_Activity] | None = []

    def start(self, activity: str, total: int) -> None:
        if self._held is None:
            self._shown.start(activity, total)
        else:
            self._held.append(_Activity(activity, total))

    def advance(self, steps: int = 1) -> None:
        if self._held is None:
            self._shown.advance(steps)
        elif self._held:
            self._held[-1].done += steps

    def note(self, message: str) -> None:
        self._shown.note(message)

    def release(self) -> None:
        """Show what has been counted so far, and everything from now on."""
        for activity in self._held or ():
            self._shown.start(activity.name, activity.total)
            self._shown.advance(activity.done)
        self._held = None


@dataclass(slots=True)
class _Activity:
    name: str
    total: int
    done: int = 0
