import io
import struct
import zlib

import numpy as np
import pymupdf
import pytest
from drawing import picture, saved, scanned, typed
from PIL import Image

from unbinder.errors import UnreadableFile, UnreadablePage
from unbinder.reading.source import open_source


def corner_marked():
    """White, 60 by 40, with a black top-left corner."""
    pixels = np.full((40, 60), 255, np.uint8)
    pixels[:16, :16] = 0
    return Image.fromarray(pixels)


def shows_the_corner(path):
    pixels = open_source(path).draw(1, 1).pixels
    return pixels.shape[:2] == (40, 60) and pixels[5, 5].max() < 40 and pixels[30, 50].min() > 215


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", b"", "empty"),
        ("a.pdf", b"<html><body>Sign in</body></html>", "something else|not a PDF"),
        ("a.PNG", b"%PDF-1.4", "not a TIFF, PNG, JPEG"),
        ("a.hocr", b"<html><body>Sign in</body></html>", "not hOCR"),
        ("a.pdf", typed("x").tobytes(encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="pw"), "encrypted"),
    ],
    ids=["empty", "web page", "misnamed image", "plain html", "password"],
)
def test_a_file_that_cannot_be_opened_gives_its_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UnreadableFile, match=cause):
        open_source(tmp_path / name)


def test_a_pdf_cut_short_keeps_its_first_pages_and_fails_the_lost_ones(tmp_path, reader_for):
    whole = scanned(typed("one", "two", "three", "four"), dpi=60).tobytes()
    (tmp_path / "cut.pdf").write_bytes(whole[: int(0.6 * len(whole))])
    source = open_source(tmp_path / "cut.pdf")
    assert "2 of 4 pages" in source.damage
    assert source.draw(1, 1).pixels.min() < 200
    for number in (3, 4):
        with pytest.raises(UnreadablePage, match="cut short"):
            reader_for().read(source, number)


def test_a_pdf_that_only_lacks_its_index_is_not_damaged(tmp_path, reader_for):
    whole = typed("Still here").tobytes()
    (tmp_path / "a.pdf").write_bytes(whole[: whole.rindex(b"startxref")])
    source = open_source(tmp_path / "a.pdf")
    assert source.damage == ""
    assert [word.text for word in reader_for().read(source, 1)[0].words] == ["Still", "here"]


def test_a_page_whose_content_cannot_be_decoded_is_not_blank(read_pdf):
    pdf = typed("Lost")
    pdf.update_stream(xref := pdf[0].get_contents()[0], b"not compressed at all", compress=False)
    pdf.xref_set_key(xref, "Filter", "/FlateDecode")
    with pytest.raises(UnreadablePage, match="damaged"):
        read_pdf(pdf)


def test_a_tiff_cut_short_keeps_its_first_pages(tmp_path):
    page = picture(typed("x")[0], dpi=30)
    page.save(whole := io.BytesIO(), "TIFF", save_all=True, append_images=[page] * 3)
    (tmp_path / "whole.tif").write_bytes(whole.getvalue())
    (tmp_path / "cut.tif").write_bytes(whole.getvalue()[: int(0.6 * len(whole.getvalue()))])
    sound, cut = open_source(tmp_path / "whole.tif"), open_source(tmp_path / "cut.tif")
    assert (sound.pages, sound.damage, cut.pages) == (4, "", 3)
    assert "cut short" in cut.damage
    assert cut.draw(2, 1).pixels.shape == (page.height, page.width)
    with pytest.raises(UnreadablePage):
        cut.draw(3, 1)


def test_attachments_are_named_wherever_they_hang(tmp_path):
    pdf = typed("x")
    pdf.embfile_add("notes.xlsx", b"1")
    pdf[0].add_file_annot((9, 9), b"2", "call.wav")
    assert sorted(name for name, _ in open_source(saved(pdf, tmp_path / "a.pdf")).attachments()) == [
        "call.wav",
        "notes.xlsx",
    ]


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif"])
def test_an_image_is_turned_as_its_exif_says(tmp_path, suffix):
    exif = Image.Exif()
    exif[0x0112] = 6
    corner_marked().rotate(90, expand=True).save(path := tmp_path / f"a{suffix}", exif=exif)
    assert shows_the_corner(path)
    source = open_source(path)
    assert [source.size(1), source.draw(1, 1).pixels.shape, source.size(1)] == [(60, 40), (40, 60), (60, 40)]


def test_deep_transparent_and_cmyk_images_are_ink_on_white(tmp_path):
    Image.fromarray(np.asarray(corner_marked()).astype(np.uint16) * 257).save(tmp_path / "deep.png")
    clear = Image.new("RGBA", (60, 40))
    clear.putalpha(corner_marked().point(lambda level: 255 - level))
    clear.save(tmp_path / "clear.png")
    corner_marked().convert("CMYK").save(tmp_path / "print.jpg")
    assert all(shows_the_corner(tmp_path / name) for name in ("deep.png", "clear.png", "print.jpg"))


def test_a_fax_is_stretched_until_its_pixels_are_square(tmp_path):
    corner_marked().resize((60, 20)).convert("1").save(tmp_path / "fax.tif", dpi=(200, 100), compression="group4")
    assert shows_the_corner(tmp_path / "fax.tif")


@pytest.mark.parametrize("side", [10_000, 60_000])
def test_an_image_of_too_many_pixels_is_refused_before_it_is_decoded(tmp_path, reader_for, side):
    corner_marked().save(small := io.BytesIO(), "PNG")
    data = small.getvalue()
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    (tmp_path / "a.png").write_bytes(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])
    with pytest.raises((UnreadableFile, UnreadablePage), match="million pixels"):
        reader_for().read(open_source(tmp_path / "a.png"), 1)


def test_a_pdf_image_of_too_many_pixels_is_refused(read_pdf):
    pdf = scanned(typed("x"), dpi=20)
    for key in ("Width", "Height"):
        pdf.xref_set_key(pdf[0].get_images()[0][0], key, "60000")
    with pytest.raises(UnreadablePage, match="60000 by 60000"):
        read_pdf(pdf)


def test_a_two_hundred_inch_page_is_read_and_drawn_small(tmp_path, reader_for):
    source = open_source(saved(typed("Site plan", size=60, width=14400, height=14400), tmp_path / "a.pdf"))
    reading, image = reader_for().read(source, 1)
    assert [word.text for word in reading.words] == ["Site", "plan"]
    assert max(image().pixels.shape) <= 4200
