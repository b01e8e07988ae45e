"""Seeded damage to sound input, a token or a value at a time."""

import copy
import re

TOKEN = re.compile(r"\w+|\s+|.", re.DOTALL)
NUMBERS = ["0", "-1", "1", "0.5", "999999999", "-999999999", "9e99", "1e999", "nan", ".inf", "9" * 5000, "²", "٣"]
ODDITIES = [
    *NUMBERS,
    *"\0\n\t\"'\\,;:()[]{}<>|*+?$/&!#%@=",
    *("", "\ufeff", "\u202e", "\U0001f600", "2024-13-45", "null", "yes", "&a ", "*a", "<<: ", "!!binary ", "!!set "),
    *(
        "!!int ",
        "!!bool ",
        "!!timestamp ",
        '"\\ud800"',
        "{99999999999}",
        "{9999}",
        "(?",
        "(?P<a>",
        "(?R)",
        "\\p{",
        "\\N{",
    ),
    *("(?V1)", "(?a)(?u)", "{e<=", "[[:", "(" * 600, "[" * 600, "a" * 70_000, " " * 70_000),
]
VALUES = [None, True, -1, 0, 10**30, 1e300, float("nan"), float("inf"), "", [], {}, [[]], {"a": 1}, *ODDITIES]


def mutated(text, random):
    tokens = TOKEN.findall(text)
    for _ in range(random.choice([1, 1, 1, 2, 4])):
        at = random.randrange(len(tokens) + 1)
        span, start = slice(at, at + random.choice([0, 1, 1, 1, 8])), random.randrange(len(tokens) + 1)
        match random.randrange(5):
            case 0:
                tokens[span] = tokens[start : start + random.randint(0, 12)]
            case 1:
                tokens[span] *= random.choice([2, 3, 300])
            case 2 if numbers := [at for at, token in enumerate(tokens) if token.isdecimal()]:
                tokens[random.choice(numbers)] = random.choice(NUMBERS)
            case _:
                tokens[span] = [random.choice(ODDITIES)]
    return "".join(tokens)


def with_another_value(tree, random):
    """Lists and dictionaries that keep their shape, so that the damage gets past the first check."""
    tree = node = copy.deepcopy(tree)
    while True:
        key = random.choice(list(node) if isinstance(node, dict) else range(len(node)))
        if not (node[key] and isinstance(node[key], dict | list) and random.random() < 0.9):
            break
        node = node[key]
    node[key] = (
        mutated(node[key], random) if isinstance(node[key], str) and random.random() < 0.7 else random.choice(VALUES)
    )
    return tree


def with_other_bytes(data, random):
    at = random.randrange(min(len(data), random.choice([64, len(data)])))
    return data[:at] + random.randbytes(random.randint(0, 4)) + data[at + random.choice([0, 1, 2, 4, len(data)]) :]
