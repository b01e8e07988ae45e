from dataclasses import replace

import pytest
from typesetting import line, lines, page, redaction

from unbinder.extract.emails.labels import may_hold_a_header
from unbinder.extract.emails.messages import find_messages, with_dates
from unbinder.geometry import Box
from unbinder.records.documents import PageId
from unbinder.records.stamps import PageStamps

SENT = "Monday, January 9, 2012 12:37 PM"
TOP = {"From:": "Reed, Ann <reed@town.example>", "Sent:": SENT, "To:": "Hale, Tom", "Subject:": "RE: Culvert"}
QUOTED = [
    "From: Hale, Tom",
    "Sent: Friday, January 6, 2012 9:05 AM",
    "To: Reed, Ann",
    "Cc: Voss, Ida",
    "Subject: Culvert",
]


def in_columns(rows, y=110):
    return lines(rows, 50, y) + lines(rows.values(), 190, y)


def read(*pages, source="ocr", unread=()):
    readings = [replace(page(words), source=source, unread=unread) for words in pages]
    assert any(map(may_hold_a_header, readings))
    given = [(PageId("f", number), each, PageStamps()) for number, each in enumerate(readings, 1)]
    return with_dates(find_messages(given, 0.5), None)


def texts(message, *columns):
    return [message[column].text for column in columns]


def test_a_quoted_message_keeps_its_own_recipients():
    top, quoted = read(
        in_columns(TOP) + lines(["Agreed.", "", "-----Original Message-----", *QUOTED, "", "Dig?"], 50, 180)
    )
    assert texts(top, "from", "to", "subject", "body") == [TOP["From:"], "Hale, Tom", "RE: Culvert", "Agreed."]
    assert (top.depth, top.date.iso, top["cc"].state) == (0, "2012-01-09T12:37", "missing")
    assert (quoted.depth, *texts(quoted, "cc", "body")) == (1, "Voss, Ida", "Dig?")
    assert top["to"].box.x0 == 190


@pytest.mark.parametrize(
    ("mark", "state"),
    [(line("B6", 590, 110), "redacted"), ([redaction(188, 108, 300, 121)], "redacted"),
     (line("(b)(6)", 190, 110), "redacted"), (line("RELEASE IN PART", 450, 110), "unreadable"), ([], "unreadable")],
)  # fmt: skip
def test_a_sender_who_is_not_there_is_never_the_recipient(mark, state):
    (message,) = read(in_columns(TOP | {"From:": ""}) + mark)
    assert (message["from"].state, message["to"].text, message["to"].state) == (state, "Hale, Tom", "present")
    assert message["from"].text == "[REDACTED]" * (state == "redacted")


@pytest.mark.parametrize(("column", "label"), [("from", "From:"), ("date", "Sent:"), ("subject", "Subject:")])
def test_a_value_that_was_read_in_part_is_unreadable_and_gives_that_part(column, label):
    (whole,) = read(in_columns(TOP))
    box = whole[column].box
    (message,) = read(in_columns(TOP), unread=(Box(box.x1 + 3, box.y0, box.x1 + 30, box.y1),))
    assert (message[column].state, message[column].text, message["to"].state) == ("unreadable", TOP[label], "present")
    assert bool(message.date.iso) == (column != "date")


def test_a_sender_whose_address_alone_is_withheld_is_present():
    (message,) = read([*in_columns(TOP | {"From:": "Ann Reed"}), redaction(240, 108, 340, 121), *line("B6", 590, 110)])
    assert (message["from"].state, message["from"].text) == ("present", "Ann Reed [REDACTED]")


@pytest.mark.parametrize(
    "labels",
    [("Frorn:", "Serit:", "To:", "Subject"), ("From", "Sent;", "Te:", "Subiect:"), ("", "Sent:", "To:", "Subject:"),
     ("From:", "", "To:", "Subject:"), ("From:", "Sent:", "", "Subject:"), ("From:", "Sent:", "To:", ""),
     ("Xv:", "Sent:", "To:", "5uhjcet")],
)  # fmt: skip
def test_labels_may_be_misread_or_lost(labels):
    (message,) = read(lines(labels, 50, 110) + lines(TOP.values(), 190, 110) + line("To be clear, no.", 50, 180))
    assert texts(message, "from", "date", "to", "subject", "body") == [*TOP.values(), "To be clear, no."]


def test_a_header_runs_across_pages_past_their_running_heads():
    def stamped(number):
        return (
            line("Produced under agreement", 200, 20)
            + line("Date: 05/13/2015", 2, 770)
            + line(f"Page {number} of 2", 280, 750)
        )

    first = in_columns(TOP) + line("See below.", 50, 180) + lines(QUOTED[:2], 50, 700) + stamped(1)
    _, quoted = read(first, lines([*QUOTED[2:], "", "Dig?"], 50, 60) + line("B5", 590, 300) + stamped(2))
    assert texts(quoted, "date", "to", "body") == [QUOTED[1].removeprefix("Sent: "), "Reed, Ann", "Dig?"]
    assert (quoted.page.number, quoted["to"].page.number) == (1, 2)


def test_a_wrapped_list_and_a_long_withheld_one_stay_in_the_header():
    words = lines([*QUOTED[:2], "To: Reed, Ann; Voss, Ida; Lund,", "Per", "Cc:"], 50, 110)
    (message,) = read([*words, redaction(70, 157, 500, 260), *line("Subject: Culvert", 50, 270)])
    assert texts(message, "to", "cc", "subject") == ["Reed, Ann; Voss, Ida; Lund, Per", "[REDACTED]", "Culvert"]


def test_a_gmail_conversation_is_messages_that_do_not_quote_each_other():
    words = lines(["Culvert repairs", "2 messages"], 40, 100)
    for y, sender, time in ((140, "Ann Reed <ann@a.example>", "9:05 AM"), (220, "Tom May <tom@b.example>", "1:10 PM")):
        words += lines([sender, "To: clerk@c.example", "", "Noted."], 40, y) + line(
            f"Fri, Jan 6, 2012 at {time}", 440, y
        )
    found = read(words, source="digital")
    assert [(m.depth, m.date.iso, *texts(m, "from", "subject", "body")) for m in found] == [
        (0, "2012-01-06T09:05", "Ann Reed <ann@a.example>", "Culvert repairs", "Noted."),
        (0, "2012-01-06T13:10", "Tom May <tom@b.example>", "Culvert repairs", "Noted."),
    ]


def test_apple_mail_with_an_attribution_and_a_reply_under_the_quotation():
    header = [
        "From: Ann Reed ann@a.example",
        "Subject: Re: Culvert",
        "Date: January 9, 2012 at 12:37:05 PM EST",
        "To: Tom",
    ]
    body = ["On Jan 6, 2012, at 9:05 AM, Tom Hale", "<tom@b.example> wrote:", "> Dig?", ">",
            "> On 2012-01-05, Ida wrote:", ">> It leaks.", "> Say soon.", "", "Yes, dig."]  # fmt: skip
    top, reply, first = read(lines([*header, "", *body], 50, 110), source="digital")
    assert (top.date.iso, top["body"].text) == ("2012-01-09T12:37:05", "Yes, dig.")
    assert (reply.date.iso, *texts(reply, "from", "body")) == (
        "2012-01-06T09:05",
        "Tom Hale <tom@b.example>",
        "Dig?\n\nSay soon.",
    )
    assert (first.depth, first["to"].state, *texts(first, "from", "body")) == (2, "missing", "Ida", "It leaks.")


def test_a_blackberry_header_needs_no_date():
    quoted = ["------Original Message------", "From: Tom Hale", "To: Ann Reed", "Subject: Culvert", "", "Dig?"]
    _, message = read(in_columns(TOP) + lines(quoted, 50, 200))
    assert (message["date"].state, *texts(message, "from", "body")) == ("missing", "Tom Hale", "Dig?")


def test_the_date_may_follow_the_sender_on_one_line():
    (message,) = read(
        lines(["From: Tom Hale on Mon, Jan 9, 2012 2:56 PM", "Subject: Culvert", "To: Ann Reed"], 50, 110)
    )
    assert (message["from"].text, message.date.iso) == ("Tom Hale", "2012-01-09T14:56")


def test_a_memo_is_no_email():
    assert not read(lines(["To: All staff", "From: The clerk", "Date: January 9, 2012", "Subject: Parking"], 50, 110))


def test_ink_that_was_not_read_makes_a_subject_unreadable_and_not_blank():
    words = in_columns(TOP | {"Subject:": ""})
    inked = page(words, unread=(Box(190, 146, 260, 156),))
    assert read(words)[0]["subject"].state == "blank"
    assert find_messages([(PageId("f", 1), inked, PageStamps())], 0.5)[0]["subject"].state == "unreadable"
