"""The server's log, which holds no name, id or text."""

import logging
import traceback

SERVER_FAILED = "the server failed; its log says where"

log = logging.getLogger("unbinder.service")


def log_fault(error: BaseException) -> None:
    """Log where an error happened, without its message, which may quote a document."""
    log.error("%s, raised at\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
