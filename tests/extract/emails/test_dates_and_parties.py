from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from unbinder.extract.emails.dates import date_span, settle_dates
from unbinder.extract.emails.parties import read_recipients, read_sender

FORMATS = (
    "%A, %B %d, %Y %I:%M %p",
    "%a, %b %d, %Y at %I:%M %p",
    "%d %B %Y %H:%M",
    "%Y-%m-%d %H:%M",
    "%a %d %b %y %H:%M",
)


def settled(*texts, order=None, scanned=True):
    return settle_dates([(text, scanned) for text in texts], order)[0]


@given(st.datetimes(datetime(1990, 1, 1), datetime(2060, 1, 1)), st.sampled_from(FORMATS))
def test_a_printed_date_reads_back(moment, form):
    assert settled(moment.strftime(form)).iso == moment.isoformat(timespec="minutes")


@pytest.mark.parametrize(
    ("text", "iso"),
    [
        ("Juesday, Septernber 11. 2O12 11:40.PM", "2012-09-11T23:40"),
        ("Friday, April 1,2011 12:03 AM Eastern Standard Time", "2011-04-01T00:03"),
        ("Mon, 09 Jan 2012 12:37:05 -0500", "2012-01-09T12:37:05-05:00"),
        ("maandag 9 januari 2012 12:37", "2012-01-09T12:37"),
        ("Mon 1/9/2012 2:35 PM", "2012-01-09T14:35"),
        ("Sat 1/9/2012 2:35 PM", "2012-09-01T14:35"),
        ("Friday. October 06, 2000 1 1:45 AM", "2000-10-06"),
        ("Mon Jan 9 12:37:05 2012", "2012-01-09T12:37:05"),
        ("13/9/12", "2012-09-13"),
    ],
)
def test_dates_as_programs_and_ocr_give_them(text, iso):
    assert settled(text).iso == iso


def test_an_ambiguous_date_is_not_guessed():
    assert (settled("1/9/2012").iso, settled("1/9/2012").flag) == ("", "ambiguous")
    assert settled("1/9/2012", order="day-first").iso == "2012-09-01"
    assert (settled("1/9/2012", "12/30/2011").iso, settled("1/9/2012", "12/30/2011").inferred) == ("2012-01-09", True)


def test_the_weekday_catches_a_misread_digit_and_the_thread_mends_it():
    misread, neighbour = "Monday, January 8, 2012", "Friday, January 6, 2012"
    assert (settled(misread).iso, settled(misread).flag) == ("", "conflict")
    assert settled("Monday, January 9, 2032", neighbour).iso == "2012-01-09"
    assert settled(misread, neighbour).iso == ""  # the 2nd was a Monday too
    assert settled("Monday, January 9, 2032", neighbour, scanned=False).iso == ""


@pytest.mark.parametrize(
    ("text", "parties"),
    [
        ("Reed, Ann B; Hale, Tom: Van Der Berg, Ida Mae", ["Reed, Ann B", "Hale, Tom", "Van Der Berg, Ida Mae"]),
        ("Ann Reed, Tom Hale, Jr., Ida Voss", ["Ann Reed", "Tom Hale, Jr.", "Ida Voss"]),
        ('"Reed, Ann" <A@x.example>, t@y.example', ["Reed, Ann <a@x.example>", "t@y.example"]),
        ("'ann @x,example'; 'tom@y.example' <tom@y. example>", ["ann@x.example", "tom@y.example"]),
        ("Reed, Ann [REDACTED]; [REDACTED] Hale, Tom; [REDACTED]", ["Reed, Ann", "", "Hale, Tom", ""]),
        ("[REDACTED]@x.example", [""]),
        ("Ann <a@old- town.example>, ida- mae@x.example", ["Ann <a@old-town.example>", "ida-mae@x.example"]),
        (
            "[REDACTED] - Reed, Ann' [REDACTED] 'Hale, Tom' [REDACTED] Ida Voss [REDACTED] Berg, Jo S; [REDACTED]",
            ["", "Reed, Ann", "Hale, Tom", "Ida Voss", "Berg, Jo S", ""],
        ),
        ("Ann [REDACTED] Reed <a@x.example>, Tom [REDACTED] Hale", ["Ann Reed <a@x.example>", "Tom Hale"]),
    ],
)
def test_recipients_are_split(text, parties):
    assert list(map(str, read_recipients(text))) == parties


@pytest.mark.parametrize(
    ("text", "party"),
    [
        ("Reed, Ann {mallto: ReedA@x.example]", "Reed, Ann <reeda@x.example>"),
        ("Ann Reed Imailto [REDACTED]", "Ann Reed"),
        ("Clerk <c@x.example> on behalf of Ann Reed", "Ann Reed"),
        ("[mailto:", ""),
        ("Reed, Ann [rnalilto:ReedA@x.example]", "Reed, Ann <reeda@x.example>"),
    ],
)
def test_a_sender_is_a_name_and_an_address(text, party):
    assert str(read_sender(text)) == party


@given(st.text(alphabet='ab12²٣ :/,;<>@"[]().-+APM', max_size=40))
def test_no_text_breaks_a_reader(text):
    assert all(party.address.count("@") >= bool(party.address) for party in (read_sender(text), *read_recipients(text)))
    assert not (iso := settled(text).iso) or datetime.fromisoformat(iso)
    assert not (span := date_span(text)) or span[0] < span[1]
