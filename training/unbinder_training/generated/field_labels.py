"""Made-up pages of forms, letters, emails, reports and transcripts, on which every label is known."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from random import Random

from unbinder.extract.forms.phrases import Phrase, Token
from unbinder.geometry import Box
from unbinder.records.reading import REDACTED


def _listed(text: str) -> list[str]:
    return [item.strip() for item in text.split(",")]


THINGS = _listed(
    "report, vehicle, incident, permit, vessel, parcel, claim, witness, driver, station, payment, shipment, hearing,"
    "licence, patient, employer, warning, page, table, notice, search, weapon, booking, sample, meeting, suspect, beat"
)
HEADS = _listed(
    "number, date, name, type, time, address, status, code, total, amount, location, count, make, model, plate, shift,"
    "outcome, method, length, condition, origin, result, category, priority, ID, No., #, description, reason, owner"
)
LONE_LABELS = _listed(
    "Name, Date, To, From, Cc, Sent, Phone, Fax, DOB, Sex, Race, Hair, Eyes, Beat, Watch, Make, Plate, VIN, Agency,"
    "Advertiser, Station, Flight, Buyer, Present, Absent, Attachments, Importance, Received, Approved, K-9, I-94, W-2,"
    "Line 1, Address 2, Unit, Zone, Payee, Vessel, Breed, Total, Remarks, Comments, Summary, Reviewed by, Prepared for,"
    "Title, Title, Subject, Description, Signature, Applicant, Registrant, By, Page, Attention, Item 12"
)
FREE_TEXT_LABELS = _listed("Subject, SUBJECT, Re, RE, Title, Remarks, Comments, Description, Topic")
VERBS = _listed("given, used, found, issued, searched, towed, served, armed, injured, notified, recorded, signed, paid")
ACTORS = _listed("The officer, The clerk, A witness, He, She, We, They, The committee, Counsel, Staff, The sergeant")
DEEDS = _listed("opened, checked, has reviewed, will collect, must return, did not see, moved, was shown, had signed")
ENDINGS = _listed("before noon, at the north gate, without delay, for the second time, as the manual requires, again")
SPEECH = _listed("said, stated, wrote, replied, added, asked, explained, noted, shouted, went on, testified")
INTRODUCTIONS = _listed(
    "The items were as follows, Please note the following, These include, For example, The reasons are these,"
    "There are two options, This means, It comes to this, You will need, The list includes, See, Consider the facts"
)
SALUTATIONS = _listed("Dear Sir, Dear Commissioner, Dear Madam Chair, Gentlemen, To whom it may concern, Hello all")
SPEAKERS = _listed("THE COURT, THE WITNESS, THE CLERK, COUNSEL, Q, A, CHAIR, Interviewer, Dispatcher, CALLER")
NOTICES = _listed("Warning, WARNING, Caution, Important, Instructions, NOTICE, N.B., Note, NOTE, Notes, Source")
WORDS = _listed("Harbour, North, Blue, Closed, Open, Patrol, Old Town, Mill Lane, pending, Second Shift, sedan")

Piece = tuple[str, bool]
"""Some words, and whether they are a label. Those that end in a colon and are not have only the look of one."""
Row = list[Piece]


@dataclass(frozen=True, slots=True)
class GeneratedLine:
    phrase: Phrase
    label_stops: frozenset[int]
    """For each label, the number of tokens up to its end."""


def label(random: Random) -> str:
    """A field's label."""
    thing = random.choice(THINGS)
    head = random.choice(HEADS)
    verb = random.choice(VERBS)
    forms = [random.choice(LONE_LABELS), f"{thing} {head}", f"{head} of {thing}", f"{thing} {verb}", head]
    forms += [f"{head} {thing} was {verb}", f"{head} of the {thing} to be {verb} at the {random.choice(THINGS)}"]
    text = random.choices(forms, (8, 8, 2, 2, 3, 0.4, 0.2))[0]
    return _cased(text, random)


def question(random: Random) -> str:
    """The label of a field that asks for yes or no."""
    thing, verb = random.choice(THINGS), random.choice(VERBS)
    forms = [f"was {thing} {verb}", f"{thing} was {verb}", f"has the {thing} been {verb}", f"{thing} {verb}"]
    forms += (f"is this {thing} {verb}", f"were you {verb}", f"the {thing} was {verb}", f"did they see a {thing}")
    return _cased(random.choice(forms), random)


def quantity(random: Random) -> str:
    """A number, an amount, a code, a date or a redaction."""
    n = random.randrange
    dates = (f"{n(1, 13)}/{n(1, 29)}/{n(1980, 2030)}", f"{n(1, 29)} March {n(1980, 2030)}")
    return random.choice((str(n(500)), f"${n(9000):,}.00", f"{n(99)}-{n(9999)}", f"A{n(99999)}", REDACTED, *dates))


def sentence(random: Random) -> str:
    endings = " and ".join(random.sample(ENDINGS, random.choice((1, 1, 2))))
    return f"{random.choice(ACTORS)} {random.choice(DEEDS)} the {random.choice(THINGS)} {endings}."


def not_a_label(random: Random) -> str:
    """A phrase that stands alone on a page and names no field."""
    words = sentence(random).split()
    start = random.choice((0, 0, random.randrange(len(words) - 2)))
    clause = " ".join(words[start : start + random.randint(3, 8)])
    others = (random.choice(INTRODUCTIONS), random.choice(SALUTATIONS), _caption(random), _speech(random))
    code = f"{random.choice('ABCXYZ')}{random.choice(('', 'R'))}-{random.randrange(9999)}"
    return random.choice((clause, clause, clause, code, random.choice("AXbx"), random.choice(NOTICES[:6]), *others))


def generate_page(random: Random) -> list[GeneratedLine]:
    """A page's lines, one under another."""
    bold, pitch, y = random.random() < 0.35, random.uniform(12, 26), 0.0
    lines = []
    for block in random.choice(_PAGES):
        for row in block(random):
            lines.append(_typeset(row, y, bold, random))
            y += pitch
        y += random.uniform(0, 40)
    return lines


def _cased(text: str, random: Random) -> str:
    return random.choices((text[0].upper() + text[1:], text.title(), text.upper(), text), (10, 6, 4, 0.6))[0]


def _caption(random: Random) -> str:
    kind = random.choice(("Table", "Figure", "Fig.", "Appendix", "Exhibit", "Page"))
    return f"{kind} {random.choice((random.randint(1, 20), 'A', 'II', '3.1'))}"


def _speech(random: Random) -> str:
    return f"{random.choice(ACTORS)} {random.choice(SPEECH)}"


def _name(random: Random) -> str:
    return " ".join(random.sample(WORDS, random.randint(1, 4)))


def _first_line(random: Random) -> str:
    """The first line of a paragraph that carries on."""
    return " ".join(f"{sentence(random)} {sentence(random)}".split()[: random.randint(8, 14)]).rstrip(".")


def _field(random: Random) -> Row:
    kind = random.random()
    if kind < 0.15:
        return [(f"{question(random)}:", True), (random.choice(("Yes", "No", "Y", "N", "N/A", "Unknown", "no")), False)]
    if kind < 0.19:
        number = random.choice((f"{random.randint(1, 20)}. ",) * 3 + ("",))
        return [(f"{number}{question(random)} {random.choice(ENDINGS)}:", True)]
    if kind < 0.25:
        name = random.choice(("Remarks", "Summary", "Reason", "Notes", "Note", "Source", "Description", label(random)))
        return [(f"{name}:", True), (random.choice((sentence(random), random.choice(WORDS))), False)]
    value = random.choice((quantity(random), quantity(random), random.choice(WORDS), _name(random), ""))
    return [(f"{label(random)}:", True), (value, False)]


def _form(random: Random) -> Iterator[Row]:
    for _ in range(random.randint(2, 12)):
        yield _field(random) + (_field(random) if random.random() < 0.25 else [])


def _lone_field(random: Random) -> Iterator[Row]:
    yield [(f"{label(random)}:", True), (random.choice((quantity(random), _name(random), _name(random), "Yes")), False)]


def _copies(random: Random) -> Iterator[Row]:
    yield [
        (random.choice(("cc:", "bcc:", "xc:", "Encl:", "Copy to:")), True),
        (_name(random), False),
    ]


def _heading(random: Random) -> Iterator[Row]:
    for name in ("From", "Sent", "To", "Cc")[: random.randint(1, 4)]:
        # OCR reads the semicolons between names as colons.
        names = f"{random.choice(WORDS)}, {random.choice(WORDS).title()} {random.choice('ABJRM')}: Harbour, North"
        yield [(f"{name}:", True), (random.choice((*WORDS, quantity(random), quantity(random), names, names)), False)]
    topic = f"{random.choice(THINGS).title()} {random.choice((*VERBS, *HEADS[:8]))}"
    prefixes = random.choices(("Re:", "RE:", "Fw:", "FW:", "Fwd:", f"{topic}:"), k=random.choice((0, 1, 1, 2)))
    value = random.choice((topic, topic, topic.lower(), sentence(random), _first_line(random), quantity(random)))
    yield [(f"{random.choice(FREE_TEXT_LABELS)}:", True), *((text, False) for text in (*prefixes, value))]


def _prose(random: Random) -> Iterator[Row]:
    for _ in range(random.randint(1, 4)):
        statement = random.choice((sentence, _first_line))(random)
        words = sentence(random).rstrip(".").split()
        rest = random.choice(
            (statement, statement[0].lower() + statement[1:], f"a {random.choice(THINGS)} and a ladder.", "")
        )
        start, value = random.choice((
            (_speech(random), statement),
            (random.choice(INTRODUCTIONS), random.choice(("", "", rest))),
            (" ".join(words[random.choice((0, 0, 2, 3)) :]), rest),
            (random.choice(NOTICES), random.choice((statement, rest or statement, "City records"))),
            (_caption(random), f"{random.choice(THINGS).title()} totals by year"),
            (random.choice(SALUTATIONS), ""),
            (random.choice((*THINGS, *VERBS)), statement),
        ))  # fmt: skip
        yield [(f"{start}:", False), (value, False)]


def _remark(random: Random) -> Iterator[Row]:
    statement = f"{sentence(random)} {random.choice((_speech(random), random.choice(INTRODUCTIONS)))}:"
    yield [(f"{random.choice(FREE_TEXT_LABELS)}:", True), (statement, False), (sentence(random), False)]


def _transcript(random: Random) -> Iterator[Row]:
    speakers = random.sample(SPEAKERS, 3)
    for _ in range(random.randint(1, 8)):
        statement = random.choice(
            (sentence(random), _first_line(random), _first_line(random), "I did not.", "Go ahead.", "Was it open?")
        )
        yield [(f"{random.choice(speakers)}:", False), (statement, False)]


def _typeset(row: Row, y: float, bold: bool, random: Random) -> GeneratedLine:
    tokens, stops, x = list[Token](), set(), 0.0
    for text, is_label in row:
        x += random.choice((0, 0, 5, 9)) if is_label and tokens else 0
        for word in text.split():
            tokens.append(Token(len(tokens), word, Box(x, y, x + 5 * len(word), y + 10), 1.0, bold and is_label, 10))
            x += 5 * len(word) + 3
        if is_label:
            stops.add(len(tokens))
    return GeneratedLine(Phrase.of(tokens), frozenset(stops))


_PAGES: list[list[Callable[[Random], Iterator[Row]]]] = [
    [_form],
    [_form, _remark],
    [_form, _prose, _form],
    [_heading, _prose],
    [_heading, _prose, _heading],
    [_lone_field],
    [_prose, _copies],
    [_lone_field, _prose],
    [_prose],
    [_prose, _prose, _transcript],
    [_lone_field, _transcript],
]
