import csv

import pytest
from drawing import saved, scanned, typed
from in_process import run

from unbinder.errors import UnbinderError
from unbinder.export import formats
from unbinder.report.page import report_html
from unbinder.workspace import Workspace
from unbinder_serving import api

ASKED = "The culvert on Mill Lane is leaking again."
FIRST = f"""From: Tom Hale <tom@works.example>\nDate: Fri, 06 Jan 2012 09:05:00 -0500
To: "Reed, Ann" <ann@town.example>, ida@town.example\nSubject: Culvert\n\n{ASKED}\n"""
REPLY = f"""From: Ann Reed <ann@town.example>\nDate: Mon, 09 Jan 2012 12:37:00 -0500\nTo: TH <th@home.example>
Subject: Re: Culvert\n\nDig it up.\n\nOn Fri, Jan 6, 2012 at 3:05 PM Tom Hale <tom@works.example> wrote:\n> {ASKED}\n"""
UNQUOTED = "From: ida@town.example\nDate: Thu, 02 Feb 2012 08:00:00 +0000\nSubject: RE: Culvert\n\nIs it done?\n"
OTHER = (
    'From: "../Per Lund" <per@x.example>\nDate: Thu, 02 Feb 2012 08:00:00 +0000\nSubject: ../Culvert\n\nAnother one.\n'
)


@pytest.fixture
def ws(tmp_path):
    (given := tmp_path / "given").mkdir()
    for name, text in {"1": FIRST, "2": REPLY, "3": UNQUOTED, "4": OTHER}.items():
        (given / f"{name}.eml").write_text(text)
    with Workspace(tmp_path / "ws") as ws:
        run(ws, given)
        yield ws


def table(ws, name):
    formats.export(ws, "csv", ws.root.parent / "out")
    with (ws.root.parent / "out" / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def import_rows(ws, rows):
    with (sheet := ws.root.parent / "sheet.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return api.import_labels(ws, sheet, "test")[1]


def spellings(ws):
    return {person.name: {str(each.party) for each in person.spellings} for person in api.people(ws)}


def test_a_printed_conversation_is_one_thread_though_no_subject_says_re(tmp_path):
    pdf = typed("Culvert repairs\n2 messages")
    for y, sender, to, time in ((200, "Ann Reed", "Tom Hale", "9:05 AM"), (280, "Tom Hale", "Ann Reed", "1:10 PM")):
        pdf[0].insert_text((72, y), f"{sender} <{sender[:3]}@x.example>\nTo: {to} <{to[:3]}@x.example>\n\nNoted.")
        pdf[0].insert_text((420, y), f"Fri, Jan 6, 2012 at {time}")
    with Workspace(tmp_path / "ws") as ws:
        run(ws, saved(pdf, tmp_path / "a.pdf"))
        first, second = api.messages(ws)
    assert second.thread == first.id


def test_a_list_of_recipients_may_run_for_pages(tmp_path):
    addresses = [f"member{number}@old-town-and-harbour.example" for number in range(250)]
    listed = ", ".join(f'"Reed, Ann" <{address}>' for address in addresses)
    (tmp_path / "a.eml").write_text(FIRST.replace('"Reed, Ann" <ann@town.example>, ida@town.example', listed))
    with Workspace(tmp_path / "ws") as ws:
        run(ws, tmp_path / "a.eml")
        (row,) = table(ws, "messages")
        assert [each["address"] for each in table(ws, "recipients")] == addresses
    assert (row["subject"], row["body"]) == ("Culvert", ASKED)


def test_an_email_file_is_one_document_wherever_its_pages_break(tmp_path):
    quoted = (
        f"From: Ida Voss\nSent: Monday, January 2, 2012 9:{50 - number} AM\nTo: Tom Hale\nSubject: Culvert\n\n"
        f"Dear Tom,\n\nGauge {number} is down.\n\nSincerely,\nIda\n\n"
        for number in range(14)
    )
    (tmp_path / "a.eml").write_text(FIRST + "\n" + "".join(quoted))
    with Workspace(tmp_path / "ws") as ws:
        run(ws, tmp_path / "a.eml")
        (document,) = ws.documents()
        assert len(document.pages) > 2
        assert [each.message.depth for each in api.messages(ws)] == list(range(15))


def test_copies_and_threads_are_linked_across_documents_and_time_zones(ws):
    first, reply, quoted, unquoted, other = rows = table(ws, "messages")
    assert [row["duplicate_of"] for row in rows] == ["", "", first["message"], "", ""]
    assert [row["thread"] for row in rows] == [first["message"]] * 4 + [other["message"]]
    assert (quoted["quoted_by"], quoted["depth"], quoted["body"]) == (reply["message"], "1", ASKED)
    assert (first["date"], unquoted["to_state"]) == ("2012-01-06T09:05:00-05:00", "missing")
    recipients = [
        (row["name"], row["address"]) for row in table(ws, "recipients") if row["message"] == first["message"]
    ]
    assert recipients == [("Reed, Ann", "ann@town.example"), ("", "ida@town.example")]


def test_the_fields_of_a_header_are_its_labels_and_whole_values(ws):
    reply = [(row["name"], row["value"]) for row in table(ws, "fields") if row["file"] == "2.eml"]
    assert reply[:4] == [
        ("From", "Ann Reed <ann@town.example>"),
        ("Date", "Mon, 09 Jan 2012 12:37:00 -0500"),
        ("To", "TH <th@home.example>"),
        ("Subject", "Re: Culvert"),
    ]


def test_the_report_counts_each_message_once(ws):
    section = report_html(ws).partition('id="emails"')[2].partition("</section>")[0]
    assert "<dt>distinct messages</dt><dd>4</dd>" in section
    assert "<th>2012-01-06</th><td>1</td>" in section and '<th>2012-01-07</th><td class="none">0</td>' in section
    assert '<td class="text">TH &lt;th@home.example&gt;</td><td>1</td>' in section


def test_people_are_joined_and_parted_by_sheet(ws, tmp_path):
    rows = table(ws, "people")
    assert import_rows(ws, rows) == 0
    changes = {"TH <th@home.example>": "tom hale", "Reed, Ann <ann@town.example>": "Another Ann"}
    import_rows(ws, [row | {"person": changes.get(row["spelling"], row["person"])} for row in rows])
    now = spellings(ws)
    assert now["Tom Hale"] == {"Tom Hale <tom@works.example>", "TH <th@home.example>"}
    assert now["Another Ann"] == {"Reed, Ann <ann@town.example>"} and len(now) == 5
    api.export_labels(ws, tmp_path / "labels")
    with Workspace(tmp_path / "again") as again:
        run(again, tmp_path / "given")
        api.import_labels(again, tmp_path / "labels" / "people.csv", "test")
        assert spellings(again) == now
    with pytest.raises(UnbinderError, match="row 2: no message has the spelling 'Nobody'"):
        import_rows(ws, [{"spelling": "Nobody", "person": "Tom Hale"}])


def test_joining_and_parting_can_be_undone(ws):
    before = spellings(ws)
    joined = api.join_people(ws, ["Tom Hale", "TH <th@home.example>"], who="test")
    assert len(spellings(ws)) == len(before) - 1
    parted = api.part_person(ws, ["TH <th@home.example>"], "Tess", who="test")
    assert spellings(ws)["Tess"] == {"TH <th@home.example>"}
    for change in (parted, joined):
        ws.labels.undo(change.id, "test")
    assert spellings(ws) == before


def test_a_value_is_corrected_by_its_anchor_or_in_the_exported_table(ws):
    quoted = list(api.value_rows(ws, "messages"))[2]
    api.correct_value(ws, quoted.values[0].anchor, state="redacted", who="test")
    rows = table(ws, "messages")
    assert [row["from_state"] for row in rows] == ["present", "present", "redacted", "present", "present"]
    assert import_rows(ws, rows) == 0
    assert import_rows(ws, [rows[0] | {"date": "2012-01-07T09:05"}, rows[1] | {"subject": "Drain"}]) == 2
    first, reply, *_ = table(ws, "messages")
    assert (first["date"], reply["subject"], reply["corrected_columns"]) == ("2012-01-07T09:05", "Drain", "subject")


def test_a_redaction_in_the_body_leaves_a_corrected_subject_alone(ws):
    values = {value.anchor.column: value for value in next(iter(api.value_rows(ws, "messages"))).values}
    api.correct_value(ws, values["subject"].anchor, "Drain", who="test")
    api.correct_value(ws, (body := values["body"]).anchor, "A pipe on Mill Lane has burst.", who="test")
    api.add_redaction(ws, body.page, body.box)
    run(ws)
    first = table(ws, "messages")[0]
    assert (first["subject"], first["body"]) == ("Drain", "[REDACTED]")


def test_a_column_can_be_added_to_the_messages(ws):
    import_rows(ws, [{"file": "1.eml", "page": 1, "table": "messages", "column": "street", "value": "Mill Lane"}])
    first, reply, *_ = table(ws, "messages")
    assert (first["street"], first["street_state"], reply["street_state"]) == ("Mill Lane", "present", "missing")


def test_files_named_by_a_template_are_safe_and_are_withdrawn(ws, tmp_path):
    def names(**options):
        formats.export(ws, "markdown", tmp_path / "named", **options)
        return sorted(path.name.partition("--")[0] for path in (tmp_path / "named").iterdir())

    assert len(names()) == 4
    expected = ["2012-01-06_Tom_Hale_none", "2012-01-09_Ann_Reed_none", "2012-02-02_Per_Lund_none"]
    assert names(name="{date}_{from}_{stamp}") == [*expected, "2012-02-02_ida_town_example_none"]
    api.forget(ws, ["3.eml"])
    formats.export(ws, "csv", tmp_path / "named")
    assert not list((tmp_path / "named").glob("*ida*"))
    for template in ("{sender}", "{date}/{from}", "{date"):
        with pytest.raises(UnbinderError, match="--name"):
            names(name=template)


def test_search_results_are_written_with_stamps_and_replace_only_earlier_ones(tmp_path):
    pdf = typed("the culvert leaks", "nothing here", "=culvert mended")
    for number, page in enumerate(pdf, 101):
        page.insert_text((480, 770), f"TOWN-000{number}")
    with Workspace(tmp_path / "ws") as ws:
        run(ws, saved(pdf, tmp_path / "release.pdf"))
        for regex in (False, True):
            assert api.export_search(ws, "culvert", tmp_path / "hits.csv", regex=regex) == 2
            rows = list(csv.DictReader((tmp_path / "hits.csv").read_text().splitlines()))
            assert [(row["page"], row["stamp"]) for row in rows] == [("1", "TOWN-000101"), ("3", "TOWN-000103")]
        assert rows[1]["snippet"].startswith("'=culvert")
        (tmp_path / "mine.csv").write_text("my,work\n")
        with pytest.raises(UnbinderError, match="would be lost"):
            api.export_search(ws, "culvert", tmp_path / "mine.csv")


def test_a_scanned_email_with_its_sender_blacked_out(tmp_path):
    pdf = typed("From:\nSent:\nTo:\nSubject:\n\nPlease call the works office about this today.")
    pdf[0].insert_text((200, 108), "Monday, January 9, 2012 12:37 PM\nHale, Tom\nCulvert", fontsize=12, lineheight=1.5)
    pdf[0].draw_rect((198, 79, 380, 94), fill=(0, 0, 0))
    with Workspace(tmp_path / "ws") as ws:
        run(ws, saved(scanned(pdf), tmp_path / "scan.pdf"))
        (row,) = table(ws, "messages")
    assert [row[name] for name in ("from_state", "to", "date", "subject")] == [
        "redacted",
        "Hale, Tom",
        "2012-01-09T12:37",
        "Culvert",
    ]
