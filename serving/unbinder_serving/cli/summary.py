"""The ledger of pages and the count of documents, as `run` and `status` print them."""

from unbinder.workspace import Workspace
from unbinder.workspace.duplicates import stored_duplicates
from unbinder.workspace.withholding import unexplained, withholding_pages
from unbinder_serving.cli.terminal import say, show_table

LISTED = 20


def show_summary(ws: Workspace) -> None:
    """Print the ledger, what is withheld, the failures and the documents by type."""
    ledger = ws.pages.ledger()
    pending = f" + {ledger.pending:,} not yet read" if ledger.pending else ""
    say(f"Pages: {ledger.pages:,} in = {ledger.ok:,} ok + {ledger.blank:,} blank + {ledger.failed:,} failed{pending}")
    if ledger.covered_text:
        say(f"Pages with covered text, which is kept out of every result: {ledger.covered_text:,}")
    _show_withholding(ws)
    embedded = ws.files.attachments()
    say(
        f"Files: {ledger.files:,}, of which {ledger.failed_files:,} failed, {ledger.skipped_files:,} skipped, "
        f"{ledger.duplicate_files:,} duplicates" + (f"; embedded files skipped: {embedded:,}" if embedded else "")
    )
    if ledger.replaced_files:
        say(f"Replaced files, whose earlier pages are in no count, search or export: {ledger.replaced_files:,}")
    _, problems = ws.pages.problems(0, LISTED)
    listed = [(each.file, each.page, each.reason) for each in problems if each.status == "failed"]
    if listed:
        show_table(("Failed", "Page", "Cause"), listed)
    more = ledger.failed_files + ledger.failed + ledger.stage_failures - len(listed)
    if more > 0:
        say(f"{more:,} more failures are in the files and pages tables of `unbinder export`.")
    if counts := ws.pages.documents_by_type():
        show_table(("Type", "Documents"), [*counts.items(), ("all", sum(counts.values()))])
    if copies := len(stored_duplicates(ws).first_copies):
        distinct = sum(counts.values()) - copies
        say(f"Distinct documents: {distinct:,}. Further copies, which `unbinder duplicates` lists: {copies:,}")


def _show_withholding(ws: Workspace) -> None:
    pages = list(withholding_pages(ws))
    counts = {
        "Redactions": sum(each.withholding.redactions for each in pages),
        "Doubtful boxes for a person to check": sum(each.withholding.doubtful for each in pages),
        "Pages that slip sheets stand for": sum(each.withholding.pages_withheld for each in pages),
    }
    if any(counts.values()):
        say(". ".join(f"{name}: {count:,}" for name, count in counts.items() if count))
    if missed := unexplained(pages):
        say(f"Pages that say something is withheld, where no box was found: {len(missed):,}")
        show_table(
            ("File", "Page", "It says"), [(m.file, m.page.number, m.withholding.notice) for m in missed[:LISTED]]
        )
