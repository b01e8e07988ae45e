"""Grouping the spellings of senders and recipients into people.

Spellings are joined by an address, or by a given name together with a surname, and never by one word alone. Only what
OCR has read can be taken for a misreading of something else.
"""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from hashlib import blake2b
from typing import NamedTuple, TypeVar

from rapidfuzz.distance import Levenshtein

from unbinder.extract.emails.disjoint_sets import DisjointSets
from unbinder.records.messages import Party
from unbinder.spelling import plain

K = TypeVar("K", bound=Hashable)

TITLES = frozenset({"mr", "mrs", "ms", "miss", "dr", "prof", "hon", "rev", "sir", "sen", "rep", "gov", "amb", "sgt"})
TITLES |= {"senator", "governor", "ambassador", "secretary", "officer", "judge", "chief", "mayor", "president"}
GENERATIONS = frozenset({"jr", "sr", "ii", "iii", "iv"})
ADDRESSES_COMPARED = 20
"""The most with one local part, so that a common one such as `info` takes no quadratic time."""
LETTERS_FOR_A_SLIP = 9
"""A domain may have one misread letter for each so many."""
SLIPS_IN_A_NAME = 2

_LOOKALIKES = str.maketrans("l1!|tfy0$5", "iiiiiivoss")
_INITIALS = str.maketrans("13]!|0", "jjjiio")


class Name(NamedTuple):
    """A person's name in the form in which names are compared."""

    words: tuple[str, ...]
    """Given name first, in lower case, without titles and middle initials."""
    middle: str

    @property
    def is_full(self) -> bool:
        return len([word for word in self.words if len(word) > 1 and word not in GENERATIONS]) > 1


@dataclass(frozen=True, slots=True)
class Spelling:
    """One way in which a person is named, and how often."""

    party: Party
    mended: Party
    """With OCR's slips put right from the other spellings."""
    count: int
    labelled: bool = False
    """Whether a person has said whose it is."""


@dataclass(frozen=True, slots=True)
class Person:
    """One sender or recipient, with all the ways in which headers spell them."""

    name: str
    """No two people have the same."""
    spellings: tuple[Spelling, ...]
    """The commonest first."""


def spelling_key(party: Party) -> str:
    """The digest that a label knows a spelling by, since labels outlive the file that the words came from."""
    return blake2b(str(party).casefold().encode(errors="replace"), digest_size=10).hexdigest()


def find_people(counts: Mapping[Party, int], exact: Collection[Party], labels: Mapping[str, str]) -> list[Person]:
    """The people behind the counted spellings.

    `exact` are the spellings that did not come from OCR, and `labels` the people whom users gave to spellings.
    """
    parties = sorted(counts, key=lambda party: (-counts[party], party not in exact, party))
    mended = _mended(parties, counts, exact)
    groups = DisjointSets[Party]()
    for same in (*_by_name(mended), *_by_address(mended)):
        groups.join(same)
    given = {party: name for party in parties if labels and (name := labels.get(spelling_key(party)))}
    named = defaultdict[str, list[Party]](list)
    unnamed = []
    for members in _grouped(parties, groups.leader).values():
        names = {given[party] for party in members if party in given}
        rest = [party for party in members if party not in given]
        if len(names) == 1:
            named[names.pop()] += rest
        elif rest:
            unnamed.append(rest)
    for party, name in given.items():
        named[name].append(party)
    taken = set(map(str.casefold, named))
    for members in unnamed:
        name = _free_name([(mended[party], counts[party]) for party in members], taken)
        named[name] = members
        taken.add(name.casefold())
    spellings = {party: Spelling(party, mended[party], counts[party], party in given) for party in parties}
    return [
        Person(name, tuple(sorted(map(spellings.__getitem__, members), key=lambda each: -each.count)))
        for name, members in named.items()
    ]


def read_name(text: str) -> Name:
    """The words of a name, whichever way round it is written."""
    text = re.sub(r"\(.*?\)|\[.*?\]", " ", unicodedata.normalize("NFKC", text).casefold())
    text = re.sub(r"^([^\W\d]{4,})\. ", r"\1, ", text)  # a misread comma
    surname, comma, given = text.partition(",")
    words = [word for each in f"{given} {surname}".split() if (word := each.strip(".,'\"’"))]
    generation = [word for word in words if word in GENERATIONS]
    words = [word for word in words if word not in GENERATIONS]
    if comma and not set(given.replace(".", "").split()) - GENERATIONS:
        words = [word for each in surname.split() if (word := each.strip("."))]
    words = words[1:] if len(words) > 1 and words[0] in TITLES else words
    middle = [word for word in words[1:-1] if len(word) == 1]
    main_words = [word for at, word in enumerate(words) if len(word) > 1 or at in (0, len(words) - 1)]
    return Name((*main_words, *generation), "".join(middle))


def skeleton(word: str) -> str:
    """The word with the letters that OCR confuses made alike. A first letter is kept: Tim is not Jim."""
    return word[:1] + word[1:].replace("rn", "m").translate(_LOOKALIKES)


def _grouped(parties: Iterable[Party], key: Callable[[Party], K]) -> dict[K, list[Party]]:
    found: dict[K, list[Party]] = defaultdict(list)
    for party in parties:
        found[key(party)].append(party)
    return found


def _mended(parties: list[Party], counts: Mapping[Party, int], exact: Collection[Party]) -> dict[Party, Party]:
    """Each spelling with OCR's slips put right.

    A name or an address that only OCR has read gives way to a commoner or surer one that looks like it.
    """
    names, addresses = Counter[str](), Counter[str]()
    for party in parties:
        names[party.name] += counts[party]
        addresses[party.address] += counts[party]
    sure = {part for party in exact for part in party}
    name_of, address_of = _mended_names(names, sure), _mended_addresses(addresses, sure)
    return {party: Party(name_of[party.name], address_of[party.address]) for party in parties}


def _best_first(counts: Counter[str], sure: Collection[str]) -> list[str]:
    return sorted(counts, key=lambda text: (text not in sure, bool(re.search(r"[!|$\]]", text)), -counts[text], text))


def _mended_names(counts: Counter[str], sure: Collection[str]) -> dict[str, str]:
    best: dict[Hashable, str] = {}
    mended = {}
    for text in _best_first(counts, sure):
        name = read_name(text)
        key = (tuple(map(skeleton, name.words)), name.middle.translate(_INITIALS))
        usual = best.setdefault(key, text) if name.is_full else text
        mended[text] = text if text in sure or read_name(usual) == name else usual
    return mended


def _mended_addresses(counts: Counter[str], sure: Collection[str]) -> dict[str, str]:
    """For each address, the commoner or surer one that it is a misreading of, or else itself."""
    known: dict[str, list[str]] = defaultdict(list)
    mended = {}
    for address in _best_first(counts, sure):
        local, _, domain = address.partition("@")
        # The last letter is often an initial, which tells two colleagues apart.
        others = known[skeleton(local[:-1]) + local[-1:]]
        slips = math.ceil(len(domain) / LETTERS_FOR_A_SLIP) if len(domain) >= LETTERS_FOR_A_SLIP else 0
        alike = (each for each in others if Levenshtein.distance(each.partition("@")[2], domain) <= slips)
        mended[address] = address if address in sure else next(alike, address)
        if mended[address] == address and len(others) < ADDRESSES_COMPARED:
            others.append(address)
    return mended


def _by_name(mended: Mapping[Party, Party]) -> Iterable[list[Party]]:
    """The groups of spellings that have one name.

    A name with no middle initial goes with the one that has, unless there are several.
    """
    name_of = cache(read_name)
    for words, members in _grouped(mended, lambda party: name_of(mended[party].name).words).items():
        if not Name(words, "").is_full:
            # One word that comes with no address can only be counted as it is spelt.
            yield from _grouped(members, lambda party: (plain(mended[party].name), mended[party].address)).values()
            continue
        by_middle = _grouped(members, lambda party: name_of(mended[party].name).middle)
        yield from [members] if len(by_middle.keys() - {""}) <= 1 else _by_middle_initial(by_middle, mended)


def _by_middle_initial(by_middle: Mapping[str, list[Party]], mended: Mapping[Party, Party]) -> Iterable[list[Party]]:
    """The groups among spellings that differ in their middle initials.

    Where a name could be either of two people, only an address says which.
    """
    for middle, members in by_middle.items():
        yield from [members] if middle else _grouped(members, lambda party: mended[party].address).values()


def _by_address(mended: Mapping[Party, Party]) -> Iterable[list[Party]]:
    """The groups of spellings that have one address.

    An address that differently named people write from, such as a list's, joins nobody.
    """
    for address, members in _grouped(mended, lambda party: mended[party].address).items():
        names = [name.words for party in members if (name := read_name(mended[party].name)).is_full]
        if address and all(_may_be_one(names[0], other) for other in names):
            yield members


def _may_be_one(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """Whether two names may be one person's. Jake and Jacob Sullivan may; Ann and Tom Sullivan may not."""
    same_surname = one[-1] == other[-1] and one[0][0] == other[0][0]
    return (
        same_surname
        or Levenshtein.distance(plain("".join(sorted(one))), plain("".join(sorted(other)))) <= SLIPS_IN_A_NAME
    )


def _free_name(spellings: list[tuple[Party, int]], taken: Collection[str]) -> str:
    """The commonest full name, or else the commonest spelling, made unlike any that is taken."""
    counts = Counter[str]()
    for party, count in spellings:
        counts[party.name] += count
    name = max(counts, key=lambda text: (read_name(text).is_full, bool(text), counts[text]))
    address = next((party.address for party, _ in spellings if party.address), "")
    whole = str(Party(name, address))
    for choice in (name if read_name(name).is_full else whole, whole):
        if choice.casefold() not in taken:
            return choice
    return f"{whole} ({spelling_key(spellings[0][0])[:6]})"
