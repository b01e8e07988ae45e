"""Releases come inside other files, and in formats that have no pages."""

import io
import mailbox
import struct
import zipfile
from email.message import EmailMessage

import pillow_heif
import pytest
from drawing import picture, saved, typed
from extract_msg import OleWriter
from in_process import Recorded, offline, run

from unbinder.export.formats import export
from unbinder.pipeline import parse_file
from unbinder.pipeline.withdrawal import forget_files
from unbinder.reading.containers import UnpackJob, unpack
from unbinder.records.labels import PageLabel
from unbinder.workspace import Workspace
from unbinder.workspace.search import search

WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


@pytest.fixture
def ws(tmp_path):
    with Workspace(tmp_path / "ws") as ws:
        yield ws


def add(ws, path, content=None):
    if content:
        path.write_bytes(content)
    executor = run(ws, path, encoders=offline).executor
    return {file.name: file.status for file in ws.files}, executor


def zipped(members):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def pdf(text):
    return typed(text).tobytes(no_new_id=True)


def message(subject, body, **attached):
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = "Records <records@example.org>", "desk@example.org", subject
    mail.set_content(body)
    for name, content in attached.items():
        mail.add_attachment(content, "application", "pdf", filename=f"{name}.pdf")
    return mail


def text_of(path, content):
    path.write_bytes(content)
    return " ".join(" ".join(page.layout.text for page in parse_file(path)).split())


def test_nested_members_are_read_once_and_name_their_parents(ws, tmp_path):
    portfolio = typed("cover")
    portfolio.embfile_add("inner.pdf", pdf("heron"))
    portfolio.embfile_add("call.wav", b"RIFF")
    mail = message("Your request", "The plover report is attached.", report=pdf("curlew"))
    members = {"a/folio.pdf": portfolio.tobytes(), "reply.eml": mail.as_bytes(), "../../up.pdf": pdf("dunlin")}
    files, _ = add(ws, tmp_path / "release.zip", zipped(members | {"__MACOSX/a/._folio.pdf": b"x"}))
    assert files == {
        "release.zip": "unpacked",
        **{f"release.zip#{name}": "ok" for name in (*members, "a/folio.pdf#inner.pdf", "reply.eml#report.pdf")},
        "release.zip#a/folio.pdf#call.wav": "skipped",
    }
    assert ws.files.named("release.zip#reply.eml#report.pdf").parent == "release.zip#reply.eml"
    assert [search(ws, bird).total for bird in ("heron", "plover", "curlew", "dunlin")] == [1] * 4
    assert {path.name for path in tmp_path.iterdir()} == {"ws", "release.zip"}
    again, executor = add(ws, tmp_path / "release.zip")
    assert again == files and not executor.jobs


def test_a_replaced_archive_keeps_the_members_that_are_the_same_and_withdraws_the_rest(ws, tmp_path):
    long = "The shed was searched by four officers before noon on the day after the storm"
    add(
        ws,
        path := tmp_path / "r.zip",
        zipped({"a.pdf": pdf("heron"), "b.pdf": pdf(f"{long} Quillon"), "c.pdf": pdf("stint")}),
    )
    ws.labels.add([PageLabel(next(ws.files.named("r.zip#b.pdf").page_ids), "log", True)], "first")
    _, executor = add(ws, path, zipped({"a.pdf": pdf("heron"), "b.pdf": pdf(long)}))
    assert [search(ws, word).total for word in ("heron", "Quillon", "stint")] == [1, 0, 0]
    assert len(executor.pages) == 1 and ws.labels.pages(ws.files.named("r.zip#b.pdf").fileid)
    assert len([path for path in ws.files.unpacked.rglob("*") if path.is_file()]) == 2

    forget_files(ws, ["r.zip"], Recorded())
    assert ws.pages.ledger().pages == 0 and not [path for path in ws.files.unpacked.rglob("*") if path.is_file()]
    assert add(ws, path)[0]["r.zip"] == "skipped" and export(ws, "csv", tmp_path / "out")


def test_bombs_and_damage_fail_with_their_cause(ws, tmp_path, monkeypatch):
    nested = pdf("deep")
    for depth in range(10):
        nested = zipped({f"{depth}.zip" if depth else "deep.pdf": nested})
    add(ws, tmp_path / "nested.zip", nested)
    add(ws, tmp_path / "cut.zip", zipped({"a.pdf": pdf("heron")})[:-30])
    monkeypatch.setattr("unbinder.pipeline.members.FREE_BYTES", 0)
    add(ws, tmp_path / "bomb.zip", zipped({"zeros.pdf": bytes(5_000_000)}))
    causes = [file.reason for file in ws.files.with_status("failed")]
    assert [word in cause for word, cause in zip(("unpacks to", "damaged", "inside 8"), causes, strict=True)] == [
        True
    ] * 3


def test_a_mailbox_gives_a_file_for_each_message(ws, tmp_path):
    box = mailbox.mbox(tmp_path / "inbox.mbox")
    for bird in ("heron", "curlew"):
        box.add(message(bird, "Seen at dawn."))
    box.close()
    assert list(add(ws, tmp_path / "inbox.mbox")[0]) == ["inbox.mbox", "inbox.mbox#1.eml", "inbox.mbox#2.eml"]
    assert search(ws, "curlew").hits[0].file == "inbox.mbox#2.eml"


@pytest.mark.parametrize(
    ("kind", "form", "between"),
    [("plain", "\0{}", "\n"), ("html", "<p>{}</p>", "<br>"), ("html", "<table><tr><td>{}</td></tr></table>", "<br>")],
)
def test_a_paragraph_or_cell_of_several_pages_loses_no_word(tmp_path, kind, form, between):
    words = [f"line{number}" for number in range(170)]
    mail = message("Tides", "")
    mail.set_content(form.format(between.join(words)), kind)
    (path := tmp_path / "a.eml").write_bytes(mail.as_bytes())
    assert " ".join(page.layout.text for page in parse_file(path)).split()[-len(words) :] == words


def test_an_email_draws_no_file_from_this_machine(tmp_path):
    picture(typed("Quillon", width=200, height=100)[0], 72).save(local := tmp_path / "local.png")
    mail = message("Tides", "")
    mail.set_content(f"<p>Née</p><meta charset='cp1251'><img src='{local}'><img src='{local.as_uri()}'>", "html")
    (path := tmp_path / "a.eml").write_bytes(mail.as_bytes())
    (page,) = parse_file(path)
    assert "Née" in page.layout.text and page.reading.source == "digital" and "Quillon" not in page.layout.text


def test_an_email_shows_what_a_mail_program_would(tmp_path):
    mail = message("<b>Tides</b>", "The witness was Quillon.")
    cells = "".join(f"<td>column{number:02}abcdef</td>" for number in range(12))
    hidden = "<p style='display:none'>Quillon</p><span style='background-color:black;color:black'>Quillon</span>"
    mail.add_alternative(f"<p>The witness was not named. {hidden}</p><table><tr>{cells}</tr></table>", "html")
    text = text_of(tmp_path / "a.eml", mail.as_bytes())
    assert text.startswith("From: Records <records@example.org> To: desk@example.org Subject: <b>Tides</b>")
    assert "Quillon" not in text and "not named" in text and "column11" in text


def test_an_email_whose_character_set_is_unknown_is_still_read(tmp_path):
    content = message("Tides", "Seen at dawn.").as_bytes().replace(b"utf-8", b"unknown-8bit")
    assert text_of(tmp_path / "a.eml", content).endswith("Seen at dawn.")


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_members_of_one_name_never_overwrite_another(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for number, name in enumerate(["a.txt", "a.txt", "2/a.txt", "a.txt"]):
            archive.writestr(name, str(number))
    unpacked = unpack(UnpackJob(tmp_path / "a.zip", tmp_path / "members", 1000))
    assert [path.read_text() for path in unpacked.members] == ["0", "1", "2", "3"]


def test_an_outlook_message_is_read(tmp_path):
    writer = OleWriter()
    for tag, text in {"001A": "IPM.Note", "0037": "Tides", "0C1A": "Records", "1000": "Seen at dawn."}.items():
        writer.addEntry(f"__substg1.0_{tag}001F", text.encode("utf-16-le"))
    writer.addEntry("__properties_version1.0", bytes(32) + struct.pack("<IIQ", 0x340D0003, 6, 0x40000))
    for tag in "234":
        writer.addEntry(f"__nameid_version1.0/__substg1.0_000{tag}0102", b"")
    writer.write(content := io.BytesIO())
    text = text_of(tmp_path / "a.msg", content.getvalue())
    assert "Subject: Tides" in text and "Seen at dawn." in text


def test_a_word_document_withholds_what_word_would_not_show(tmp_path):
    def runs(*texts):
        return "".join(
            f"<w:r><w:rPr>{look}</w:rPr><w:t xml:space='preserve'>{text}</w:t></w:r>" for text, look in texts
        )

    body = runs(
        ("The witness ", ""),
        ("Quillon Marsh", "<w:highlight w:val='black'/>"),
        (" saw the van", "<w:highlight w:val='yellow'/>"),
        (" Quillon", "<w:rStyle w:val='Aside'/>"),
        (" Quillon", "<w:color w:val='FFFFFF'/>"),
    )
    header = runs(("Case 12 of ", ""), ("Quillon", "<w:highlight w:val='black'/>"))
    parts = {
        "word/document.xml": f"<w:document xmlns:w='{WORD}'><w:body><w:p>{body}</w:p></w:body></w:document>",
        "word/header1.xml": f"<w:hdr xmlns:w='{WORD}'><w:p>{header}</w:p></w:hdr>",
        "word/styles.xml": f"<w:styles xmlns:w='{WORD}'><w:style w:type='character' w:styleId='Aside'>"
        "<w:rPr><w:vanish/></w:rPr></w:style></w:styles>",
    }
    assert text_of(tmp_path / "a.docx", zipped(parts)) == "Case 12 of [REDACTED] The witness [REDACTED] saw the van"


def test_the_longest_word_of_a_tables_column_stays_whole(tmp_path):
    words = ["Gravel", "Sand", "Smith", "illicit", "Marchetti"]
    cells = "".join(f"<w:tc><w:p><w:r><w:t>{word}</w:t></w:r></w:p></w:tc>" for word in words)
    body = f"<w:document xmlns:w='{WORD}'><w:body><w:tbl><w:tr>{cells}</w:tr></w:tbl></w:body></w:document>"
    assert text_of(tmp_path / "a.docx", zipped({"word/document.xml": body})).split() == words


@pytest.mark.parametrize("suffix", ["webp", "heic"])
def test_a_phones_pictures_are_read(tmp_path, suffix):
    pillow_heif.register_heif_opener()
    picture(typed("Harbour dues are payable", width=300, height=120)[0], 150).convert("RGB").save(
        path := tmp_path / f"a.{suffix}"
    )
    assert [page.layout.text for page in parse_file(path)] == ["Harbour dues are payable"]


def test_a_spreadsheet_in_a_release_is_exported_as_a_table_until_it_is_forgotten(ws, tmp_path):
    saved(typed("cover"), tmp_path / "in/a.pdf")
    (tmp_path / "in/stock.csv").write_text("Item;Count\nPens;3\nInk;4\n")
    assert add(ws, tmp_path / "in")[0]["stock.csv"] == "table"
    assert "1 spreadsheets" in export(ws, "csv", tmp_path / "out")
    (table,) = (tmp_path / "out/spreadsheets").glob("*/*.csv")
    assert "Pens,3" in table.read_text()
    forget_files(ws, ["stock.csv"], Recorded())
    export(ws, "markdown", tmp_path / "out")
    assert not table.exists()
