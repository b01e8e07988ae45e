"""How long work tells its caller where it has got to."""


class Progress:
    """Reports nothing. The command line and the review app each override these."""

    def start(self, activity: str, total: int) -> None:
        """A new activity of `total` steps has begun."""

    def advance(self, steps: int = 1) -> None:
        pass

    def note(self, message: str) -> None:
        """Something the user should read."""


SILENT = Progress()
