"""Joining and parting the people of a collection's emails, and the sheet that does it: `spelling, person`."""

from collections.abc import Iterable, Iterator, Mapping

from unbinder.errors import UnbinderError
from unbinder.extract.emails.people import Person, spelling_key
from unbinder.labelling.label_rows import LabelRow
from unbinder.queries.correspondence import Correspondence
from unbinder.records.labels import PersonLabel
from unbinder.records.messages import Party
from unbinder.workspace import Workspace

PEOPLE_COLUMNS = ("spelling", "person")
LONGEST_NAME = 500


class Directory:
    """The people as they now stand, and the labels that would change them."""

    def __init__(self, ws: Workspace) -> None:
        self.people = Correspondence(ws).people
        self._named = {person.name.casefold(): person for person in self.people}
        self._owners = {spelling_key(each.party): person for person in self.people for each in person.spellings}

    def person(self, name: str) -> Person:
        if person := self._named.get(_tidy(name).casefold()):
            return person
        raise UnbinderError(f"nobody is named {name!r}; the people table lists the names")

    def key(self, spelling: str) -> str:
        """The digest of a spelling that some message has."""
        if (key := spelling_key(Party(_tidy(spelling)))) not in self._owners:
            raise UnbinderError(f"no message has the spelling {spelling!r}; copy it from the people table")
        return key

    def owner(self, key: str) -> Person:
        return self._owners[key]

    def name(self, typed: str) -> str:
        """A person's name, new or as it is already spelt."""
        if not 0 < len(name := _tidy(typed)) <= LONGEST_NAME:
            raise UnbinderError(f"give the person a name of up to {LONGEST_NAME} characters")
        return known.name if (known := self._named.get(name.casefold())) else name

    def labels(self, moves: Mapping[str, str]) -> list[PersonLabel]:
        """The labels that give spellings to people, and hold the other spellings of those concerned in place."""
        concerned = {person.name: person for key, name in moves.items() for person in self._concerned(key, name)}
        held = {spelling_key(each.party): name for name, person in concerned.items() for each in person.spellings}
        return [PersonLabel(key, name) for key, name in (held | dict(moves)).items()]

    def _concerned(self, key: str, name: str) -> Iterator[Person]:
        yield self._owners[key]
        if person := self._named.get(name.casefold()):
            yield person


def _tidy(text: str) -> str:
    return " ".join(text.split())


def people_labels(ws: Workspace, rows: Iterable[LabelRow]) -> list[PersonLabel]:
    """The labels in a people sheet. A row that changes nothing counts only if it comes from `labels export`."""
    directory = Directory(ws)
    said: dict[str, tuple[int, str]] = {}
    moves: dict[str, str] = {}
    spelt: dict[str, str] = {}
    for row in rows:
        if not row["person"]:
            continue
        row.refuse_failed_formula(row["person"])
        with row.naming_faults():
            key, name = directory.key(row["spelling"]), directory.name(row["person"])
        name = spelt.setdefault(name.casefold(), name)
        first, earlier = said.setdefault(key, (row.number, name))
        # Spellings that differ only in case are one, so a changed row outranks an unchanged one.
        changed = name != directory.owner(key).name or row.from_labels_export
        if changed and moves.setdefault(key, name) != name:
            raise row.fault(f"row {first} gives the same spelling to {earlier}")
    return directory.labels(moves)


def exported_people(ws: Workspace) -> list[tuple[object, ...]]:
    """The labels of the spellings that the collection still has."""
    if not (given := ws.labels.attributed(PersonLabel)):
        return []
    people = Correspondence(ws).people
    spellings = {spelling_key(each.party): str(each.party) for person in people for each in person.spellings}
    known = (each for each in given if each.label.spelling in spellings)
    return [(spellings[each.label.spelling], each.label.person, each.who, each.at, "") for each in known]
