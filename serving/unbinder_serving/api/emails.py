"""A collection's emails and the people in them."""

import getpass
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from unbinder.errors import UnbinderError
from unbinder.workspace import Workspace
from unbinder.workspace.labels import Change

if TYPE_CHECKING:
    from unbinder.extract.emails.people import Person
    from unbinder.queries.correspondence import LinkedMessage


def messages(ws: Workspace) -> Iterator["LinkedMessage"]:
    """Every message in reading order, with its people, its first copy and its thread.

    The links take a pass over the collection. `value_rows(ws, "messages", docids)` gives a few documents' values
    without it, each with the anchor that `correct_value` takes.
    """
    from unbinder.queries.correspondence import Correspondence

    return iter(Correspondence(ws))


def people(ws: Workspace) -> list["Person"]:
    """The senders and recipients, each with their spellings. Those who are named most often come first."""
    from unbinder.queries.correspondence import Correspondence

    return Correspondence(ws).people


def join_people(ws: Workspace, names: Sequence[str], name: str = "", who: str | None = None) -> Change:
    """Make one person of several, under `name` or else that of the first. Given one, this renames them."""
    from unbinder.extract.emails.people import spelling_key
    from unbinder.labelling.people import Directory

    if not names:
        raise UnbinderError("name the people to join")
    directory = Directory(ws)
    joined = list(map(directory.person, names))
    name = directory.name(name or joined[0].name)
    moves = {spelling_key(each.party): name for person in joined for each in person.spellings}
    return ws.labels.add(directory.labels(moves), who or getpass.getuser(), "joining")


def part_person(ws: Workspace, spellings: Iterable[str], name: str = "", who: str | None = None) -> Change:
    """Take spellings from their person and give them to `name`, or else to a new person named by the first."""
    from unbinder.labelling.people import Directory

    if not (spellings := list(spellings)):
        raise UnbinderError("give the spellings to part")
    directory = Directory(ws)
    keys = list(map(directory.key, spellings))
    name = directory.name(name or spellings[0])
    if name == directory.owner(keys[0]).name:
        raise UnbinderError(f"{name} is the person they belong to now; give the new person another name")
    return ws.labels.add(directory.labels(dict.fromkeys(keys, name)), who or getpass.getuser(), "parting")
