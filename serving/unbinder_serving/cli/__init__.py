"""The `unbinder` command. Each command imports what it needs when it is called, so that `--help` is instant."""

import io
import sqlite3
import sys

import typer

from unbinder.errors import IF_DAMAGED, UnbinderError
from unbinder_serving.cli import (
    archive,
    codes,
    collection,
    demo,
    discovery,
    duplicates,
    fields,
    label_studio,
    labels,
    machine,
    pages,
    parse,
    records,
    regions,
    report,
    rules,
    sampling,
    search,
    serve,
    tables,
    values,
)
from unbinder_serving.cli.options import COULD_NOT_RUN


def _group(description: str) -> typer.Typer:
    # Tracebacks stay plain: the rich kind prints local variables, which hold document text.
    return typer.Typer(
        help=description,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )


app = _group("Turn piles of scanned, redacted records into counted, typed, searchable documents.")
for command in (
    demo.demo,
    collection.run,
    collection.status,
    serve.serve,
    collection.export,
    report.report,
    search.search,
    duplicates.duplicates,
    discovery.discover,
    sampling.sample,
    rules.rules,
    fields.fields,
    codes.topics,
    codes.code,
    values.doubts,
    values.audit,
    records.records,
    parse.parse,
    tables.tables,
    archive.pack,
    archive.restore,
    collection.forget,
    machine.doctor,
    machine.download,
    serve.bento,
):
    app.command()(command)

label_commands = _group("Move labels in and out.")
app.add_typer(label_commands, name="labels")
label_commands.command("import")(labels.import_labels)
label_commands.command("export")(labels.export_labels)
label_commands.command("rename")(labels.rename)
label_commands.command("from-label-studio")(label_studio.import_label_studio)
label_commands.command("to-label-studio")(label_studio.export_label_studio)

train_commands = _group("Learn from the labels.")
app.add_typer(train_commands, name="train")
train_commands.command("pages")(pages.train_pages)
train_commands.command("regions")(regions.train_regions)
train_commands.command("codes")(codes.train_codes)
train_commands.command("values")(values.train_values)

evaluate_commands = _group("Cross-validate by document: the page model, or the one named.")
app.add_typer(evaluate_commands, name="evaluate")
evaluate_commands.callback(invoke_without_command=True)(pages.evaluate_by_default)
evaluate_commands.command("pages")(pages.evaluate_pages)
evaluate_commands.command("regions")(regions.evaluate_regions)
evaluate_commands.command("values")(values.evaluate_values)


def main() -> None:
    """Run the command. An error that the user can mend is printed as a sentence, with no traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name may have letters that the terminal lacks
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="unbinder")
    except (UnbinderError, OSError, sqlite3.DatabaseError) as error:
        from unbinder_serving.cli.terminal import say

        say(f"unbinder: {_explained(error)}", stderr=True)
        sys.exit(COULD_NOT_RUN)


def _explained(error: Exception) -> str:
    if isinstance(error, UnbinderError):
        return str(error)
    if isinstance(error, sqlite3.OperationalError) and error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
        return "another command, perhaps suspended, holds the workspace's database. Resume or stop it, and try again."
    if isinstance(error, sqlite3.DatabaseError) and not isinstance(error, sqlite3.OperationalError):
        return f"{error}. {IF_DAMAGED}"
    cause = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else str(error)
    return f"{cause}. Check the disk's free space and permissions, then run the command again; finished work is kept."
