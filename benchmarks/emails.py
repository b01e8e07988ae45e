"""How long it takes to group the people, copies and threads of many messages: `python benchmarks/emails.py [COUNT]`."""

import random
import string
import sys
import time
from collections import Counter

from unbinder.extract.emails.people import find_people
from unbinder.extract.emails.threads import MessageSummary, first_copies, thread_starts
from unbinder.records.messages import Party

MESSAGES_PER_PERSON = 5
MINUTES_IN_A_YEAR = 525_600


def main(count: int) -> None:
    chance = random.Random(0)

    def word(letters: int) -> str:
        return "".join(chance.choices(string.ascii_lowercase, k=letters))

    names = [(word(6), word(7)) for _ in range(count // MESSAGES_PER_PERSON)]
    spellings = Counter(
        party
        for given, surname in names
        for party in (Party(f"{surname}, {given}"), Party(f"{given} {surname}", f"{surname}@town.example"))
    )
    messages: list[MessageSummary] = []
    while len(messages) < count:
        sender, recipient = (" ".join(name) for name in chance.sample(names, 2))
        shared = (sender, sender, frozenset({sender, recipient}), chance.randrange(MINUTES_IN_A_YEAR), word(20), "")
        opening = word(80)
        messages += (MessageSummary(word(16), depth, *shared, opening) for depth in (0, 1))
    started = time.process_time()
    people = find_people(spellings, (), {})
    grouped = time.process_time()
    threads = thread_starts(messages, firsts := first_copies(messages))
    print(f"{len(spellings):,} spellings, {len(people):,} people: {grouped - started:.1f} CPU-s")
    counts = f"{len(messages):,} messages, {len(set(firsts)):,} distinct, {len(set(threads)):,} threads"
    print(f"{counts}: {time.process_time() - grouped:.1f} CPU-s")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
