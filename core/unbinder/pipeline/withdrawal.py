"""Taking a file's pages out of a workspace, because it was replaced or is to be forgotten, and leaving no word behind.

`Files.remove` takes the pages out of every count at once, and keeps only their readings. `finish_withdrawals` needs
those to carry labels to a successor and to find the file's words in models, and then deletes them.
"""

import json
import shutil
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from unbinder.errors import UnbinderError
from unbinder.predict.same_pages import match_pages, words_of
from unbinder.progress import Progress
from unbinder.reading.input_files import hash_file
from unbinder.records.documents import IndexedFile, PageId
from unbinder.records.labels import Label, ValueLabel
from unbinder.records.reading import Reading
from unbinder.workspace import LOG, Workspace
from unbinder.workspace.file_names import FileNames
from unbinder.workspace.history import ANY_FILE, MODELS, KnownFile
from unbinder.workspace.labels import KINDS
from unbinder.workspace.models import CARD, Models
from unbinder.workspace.outputs import written_hashes
from unbinder.workspace.results import READ
from unbinder.workspace.samples import all_samples

SHORTEST_TELLING_WORD = 3


def forget_files(ws: Workspace, names: Sequence[str], progress: Progress) -> None:
    """Take files out for good. Their originals and labels are kept, and `run` leaves them alone from now on."""
    with ws.running():
        listed = {file.name: file for file in ws.files}
        # A `forget` that was stopped has taken its files off the list already, and must be able to finish.
        stopped = (file for fileid in ws.files.awaiting_purge() for file in ws.history.files("forgotten", fileid))
        known = (*stopped, *lost_files(ws))
        unlisted = {spelling: file for file in known for spelling in (file.name, file.path, file.fileid)}
        chosen = {name: listed.get(name) or unlisted.get(name) or _named(listed.values(), name) for name in names}
        # The history comes first: a file that is marked there and still listed goes with the next run.
        ws.history.record((file for file in chosen.values() if file.fileid), "forgotten")
        with ws.transaction():
            for file in chosen.values():
                for listing in (each for each in ws.files.copies(file.fileid) if each.path == file.path):
                    withdraw(ws, listing)
                    _delete_unpacked(ws, listing)
            withdraw_orphans(ws)
        for name, file in chosen.items():
            if copy := next((each for each in ws.files.copies(file.fileid) if each.has_pages), None):
                progress.note(f"The pages of {name} are still in the collection, as {copy.name} is a copy of it.")
                ws.history.record([copy], "present")
        finish_withdrawals(ws, progress)


def restore_files(ws: Workspace, names: Sequence[str]) -> list[Path]:
    """Take back `forget`. Returns the paths to add again."""
    forgotten, paths = ws.history.files("forgotten"), []
    for name in names:
        if not (found := [file for file in forgotten if name in (file.name, file.path, file.fileid)]):
            raise UnbinderError(f"no forgotten file is named {name!r}")
        paths += found
    for file in paths:
        ws.history.drop(file)
        # A member's own copy was deleted, so its containers are opened again.
        for name in (file.name[:at] for at, letter in enumerate(file.name) if letter == "#"):
            if container := ws.files.named(name):
                ws.files.update(replace(container, unpacked=False, attachments=(file.name,)))
    outermost = (ws.files.named(file.name.partition("#")[0]) if "#" in file.name else None for file in paths)
    return [Path((container or file).path) for container, file in zip(outermost, paths, strict=True)]


def withdraw(ws: Workspace, file: IndexedFile, replaced: bool = False) -> None:
    """Take a file's pages out of every count. A replaced file stays listed."""
    if file.has_pages and not any(copy.status == "duplicate" for copy in ws.files.copies(file.fileid)):
        if not ws.history.files("forgotten", file.fileid):
            ws.history.record([file], "replaced")
        # A document that runs on into this file holds its pages too.
        before = ws.pages.document_at(PageId(file.fileid, 1))
        ws.history.withdraw({file.fileid, *(page.fileid for page in (before.pages if before else ()))})
    ws.files.remove(file, replaced)


def withdraw_orphans(ws: Workspace, replaced: bool = False) -> None:
    """Withdraw the members of containers that have gone."""
    while orphans := ws.files.orphans():
        # Copies go first, so that none takes the place of a file that is going.
        for file in sorted(orphans, key=lambda file: file.status != "duplicate"):
            withdraw(ws, file, replaced)
            _delete_unpacked(ws, file)


def _delete_unpacked(ws: Workspace, file: IndexedFile) -> None:
    path = (ws.root / file.from_workspace).resolve()
    if (
        file.parent
        and path.is_relative_to(ws.files.unpacked)
        and all(f.status == "replaced" for f in ws.files.at(path))
    ):
        path.unlink(missing_ok=True)


def lost_files(ws: Workspace) -> list[KnownFile]:
    """The files that were added and never withdrawn, and that the results no longer know of."""
    missing = ws.history.fileids("present") - ws.files.fileids()
    return [file for file in ws.history.files("present") if file.fileid in missing] if missing else []


def finish_withdrawals(ws: Workspace, progress: Progress) -> None:
    """Finish each withdrawal: carry labels to the successor, mark models, and delete what held the file's words."""
    for fileid in ws.files.awaiting_purge():
        copies = ws.files.copies(fileid)
        if any(copy.has_pages for copy in copies):  # it has been given again
            ws.files.purge(fileid)
            continue
        ws.history.record((copy for copy in copies if copy.status == "replaced"), "replaced")
        if earlier := next(iter(ws.history.files("replaced", fileid)), None):
            successor = next((file for file in ws.files.at(Path(earlier.path)) if file.status != "replaced"), None)
            if successor and successor.pages and not ws.results.finished(READ, [successor.fileid]):
                continue
            if successor and (carried := _carry_labels(ws, earlier, successor)):
                progress.note(
                    f"Labels carried to the pages of {successor.name} that are otherwise the same: {carried:,}"
                )
        _mark_models(ws, fileid, progress)
        withdraw_outputs(ws, fileid, progress)
        ws.files.purge(fileid)


def withdraw_outputs(ws: Workspace, fileid: str, progress: Progress) -> None:
    """Delete the samples, sheets and log that may quote the file, and have the next export clear its folder."""
    ws.history.withdraw([fileid])
    _remove_copies(ws, fileid, progress)
    (ws.root / LOG).unlink(missing_ok=True)


def remove_marked_models(ws: Workspace, progress: Progress) -> None:
    """Delete the models that hold withdrawn words, here and wherever they were copied for a Bento."""
    marked = ws.models.marked()
    for folder in ws.history.copies(MODELS):
        # A copy may have outlived its original, and then has a mark of its own.
        copies = {*Models(folder).marked(), *(folder / bundle.parent.name / bundle.name for bundle in marked)}
        for copy in sorted(filter(Path.is_dir, copies)):
            shutil.rmtree(copy)
            progress.note(f"Deleted {copy}. Delete any Bento or image that was built from it, and make it again.")
    for bundle in marked:
        ws.models.delete(bundle)


def _named(files: Collection[IndexedFile], name: str) -> IndexedFile:
    fileid = FileNames(files).fileid(name)
    copies = [file for file in files if file.fileid == fileid]
    return next((file for file in copies if file.path.endswith(name)), copies[0])


def _reading(ws: Workspace, page: PageId) -> Reading | None:
    return ws.results.load(READ, Reading, page)


def words_in(reading: Reading | None) -> set[str]:
    return words_of(" ".join(word.text for word in reading.words if not word.redacted)) if reading else set()


def _carry_labels(ws: Workspace, earlier: KnownFile, successor: IndexedFile) -> int:
    """Copy labels to the successor's pages that are otherwise the same, and say how many."""
    given = [each for kind in KINDS for each in ws.labels.attributed(kind, earlier.fileid)]
    readings = {page: found for page in {each.label.page for each in given} if (found := _reading(ws, page))}
    later = [PageId(successor.fileid, number) for number in range(1, successor.pages + 1)]
    matches = match_pages(readings, later, ws.pages.text, lambda page: _reading(ws, page)) if readings else {}
    by_person: dict[str, list[Label]] = defaultdict(list)
    kept = cache(lambda: _file_words(ws, successor.fileid))
    lost = cache(lambda: _file_words(ws, earlier.fileid) - kept())
    for each in given:
        if (page := matches.get(each.label.page)) and not ws.labels.of_kind(type(each.label), *page):
            if not isinstance(label := each.label, ValueLabel):
                by_person[each.who].append(replace(label, page=page))
            # A value that a person copied from any page, in any spelling, may be the very one that is now withheld.
            elif not lost() or words_of(label.value) <= kept():
                by_person[each.who].append(replace(label, anchor=replace(label.anchor, page=page), before=""))
    return sum(ws.labels.add(labels, who, f"carried from {earlier.fileid}").stored for who, labels in by_person.items())


def _file_words(ws: Workspace, fileid: str) -> set[str]:
    return {word for page in ws.results.pages_with(READ, fileid) for word in words_in(_reading(ws, page))}


def _mark_models(ws: Workspace, fileid: str, progress: Progress) -> None:
    """Mark the models that learned from the file's labels, or hold a word that no remaining page has."""
    if not (bundles := _bundles(ws)):
        return
    given = {f"{name}s": [each.at for each in ws.labels.attributed(kind, fileid)] for kind, name in KINDS.items()}
    for bundle in bundles:
        trained = json.loads((bundle / CARD).read_bytes())["trained"] if (bundle / CARD).exists() else ""
        # A card is timed to the second.
        if any(at[:19] <= trained[:19] for at in given.get(bundle.parent.name, ())):
            ws.models.mark(bundle)
    mark_models_holding(ws, _file_words(ws, fileid), progress)


def mark_models_holding(ws: Workspace, words: Collection[str], progress: Progress) -> None:
    """Mark the models that hold one of these words, if no page has it any more."""
    if not (bundles := _bundles(ws)):
        return
    own = {word for word in words if len(word) >= SHORTEST_TELLING_WORD and not ws.pages.has_word(word)}
    for bundle in bundles:
        if own and any(not own.isdisjoint(words_of(text)) for text in _texts(bundle)):
            ws.models.mark(bundle)
    if kinds := [kind for kind in ws.models.kinds() if ws.models.latest(kind) in ws.models.marked()]:
        progress.note(
            f"These models learned from withdrawn pages or words, and need training again: {', '.join(kinds)}."
        )


def _bundles(ws: Workspace) -> list[Path]:
    """Every version of every model, in the workspace and wherever one was copied for a Bento."""
    stores = [ws.models, *map(Models, ws.history.copies(MODELS))]
    return [bundle for store in stores for kind in store.kinds() for bundle in store.versions(kind)]


def _texts(bundle: Path) -> Iterator[str]:
    """What a bundle says in words. A tokenizer's vocabulary comes from its makers."""
    for path in bundle.rglob("*.json"):
        if not path.name.startswith(("tokenizer", "bundle", "card")):
            yield json.dumps(json.loads(path.read_bytes()), ensure_ascii=False)


def _remove_copies(ws: Workspace, fileid: str, progress: Progress) -> None:
    drawn = (each for each in all_samples(ws) if any(page.fileid == fileid for page in each.drawn))
    usual = (ws.root / f"samples/sample-{sample.id}{suffix}" for sample in drawn for suffix in (".pdf", ".csv"))
    noted = {*ws.history.copies(fileid), *ws.history.copies(ANY_FILE), *(path.resolve() for path in usual)}
    paths = sorted(filter(Path.is_file, noted))
    untouched = written_hashes(ws) if paths else set()
    for path in paths:
        if hash_file(path).sha256 in untouched:
            path.unlink()
            progress.note(f"Deleted {path}, which may have shown words that are now withdrawn.")
        else:
            progress.note(f"{path} may show withdrawn words, but may hold someone's work. Import it, then delete it.")
