"""Small files that stand for huge ones. In a PDF the first page is the bomb, and the second is sound."""

import io
import struct
import zipfile
import zlib
from functools import cache

import pymupdf
from PIL import Image

SOUND = "The page after it"
MEGABYTE = 1 << 20
HUGE_SIDE = 60_000
POSTER = "Site plan of the harbour"
INCHES_200 = 200 * 72
LEVELS = 12
FONT = "/Font<</F <</Type/Font/Subtype/Type1/BaseFont/Helvetica>> >>"
GREY = "/Subtype/Image/ColorSpace/DeviceGray/BitsPerComponent 8"
FORM = "/Subtype/Form/BBox[0 0 612 792]"
PAINT = b"q 612 0 0 792 0 0 cm /X Do Q"


@cache
def deflated(unit, megabytes):
    """After a full flush each block stands alone, so one is compressed and then repeated."""
    block, packer = unit * (MEGABYTE // len(unit)), zlib.compressobj(9)
    first, later = (packer.compress(block) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    return first + later * (megabytes - 1) + b"\x03\x00"


def stream(entries, data):
    return f"<<{entries}/Length {len(data)}>>stream\n".encode() + data + b"\nendstream"


def flate(entries, unit, megabytes):
    return stream(f"{entries}/Filter/FlateDecode", deflated(unit, megabytes))


def text(words, size=12):
    return f"BT /F {size} Tf 72 500 Td ({words}) Tj ET ".encode()


def pdf(content, resources="", *objects, page="/MediaBox[0 0 612 792]"):
    """`objects` are numbered from 7."""
    bodies = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Count 2/Kids[3 0 R 4 0 R]>>",
        f"<</Type/Page/Parent 2 0 R{page}/Resources<<{resources or FONT}>>/Contents 6 0 R>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<<{FONT}>>/Contents 5 0 R>>",
        stream("", text(SOUND)),
        content if content.startswith(b"<<") else stream("", content),
        *objects,
    ]
    data, index = b"%PDF-1.7\n", ""
    for number, body in enumerate(bodies, 1):
        index += f"{len(data):010} 00000 n \n"
        data += b"%d 0 obj\n%s\nendobj\n" % (number, body.encode() if isinstance(body, str) else body)
    size = len(bodies) + 1
    tail = f"xref\n0 {size}\n{0:010} 65535 f \n{index}trailer<</Size {size}/Root 1 0 R>>\nstartxref\n{len(data)}\n%%EOF"
    return data + tail.encode()


def nested(resource, entries, use, last=b"0 0 9 9 re f "):
    """Each level draws the next with `use`. `resource` names object number {} as /X."""
    levels = (stream(f"{entries}/Resources<<{resource.format(8 + level)}>>", use) for level in range(LEVELS))
    return pdf(use, resource.format(7), *levels, stream(f"{entries}/Resources<<>>", last))


def huge_grey(side=HUGE_SIDE, entries=GREY):
    return flate(f"{entries}/Width {side}/Height {side}", b"\x80", side * side // MEGABYTE + 1)


def scanned_poster(unit=1, pixels=12_000):
    with pymupdf.open(stream=pdf(text(POSTER, 8), page="/MediaBox[0 0 800 800]")) as drawn:
        strip = drawn[0].get_pixmap(matrix=pymupdf.Matrix(15, 15), clip=(0, 280, 800, 320), colorspace="gray")
    ink = Image.frombytes("L", (strip.width, strip.height), strip.samples).convert("1", dither=Image.Dither.NONE)
    paper = b"\xff" * (pixels // 8 * (pixels - strip.height) // 2)
    entries = f"/Subtype/Image/ColorSpace/DeviceGray/BitsPerComponent 1/Width {pixels}/Height {pixels}"
    scan, side = (
        stream(f"{entries}/Filter/FlateDecode", zlib.compress(paper + ink.tobytes() + paper)),
        INCHES_200 // unit,
    )
    paint = b"%d 0 0 %d 0 0 cm /X Do" % (side, side)
    return pdf(paint, "/XObject<</X 7 0 R>>", scan, page=f"/MediaBox[0 0 {side} {side}]/UserUnit {unit}")


def huge_jpeg():
    """Its header alone is enough to have the pixels made."""
    Image.new("L", (64, 64), 128).save(data := io.BytesIO(), "JPEG", progressive=True)
    return data.getvalue().replace(struct.pack(">BHH", 8, 64, 64), struct.pack(">BHH", 8, HUGE_SIDE, HUGE_SIDE))


def png(side, *chunks):
    header = (b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        for kind, body in (header, *chunks, (b"IDAT", deflated(b"\0", side * side // MEGABYTE + 1)), (b"IEND", b""))
    )


def tiff(side, tile=0):
    data = deflated(b"\0", (tile or side) ** 2 // MEGABYTE + 1)
    pieces = {322: tile, 323: tile, 324: 8, 325: len(data)} if tile else {273: 8, 278: side, 279: len(data)}
    tags = sorted(({256: side, 257: side, 258: 8, 259: 8, 262: 1} | pieces).items())
    directory = struct.pack("<H", len(tags)) + b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags)
    return b"II*\0" + struct.pack("<I", 8 + len(data)) + data + directory + bytes(4)


def hocr(words, head=""):
    page = f"<div class='ocr_page' title='bbox 0 0 900 900'>{words}</div>"
    return f"{head}<html><body>{page}</body></html>".encode()


def word(content, box="10 10 90 30"):
    return f"<span class='ocrx_word' title='bbox {box}'>{content}</span>"


def zipped(members):
    """A member given as (start, unit, megabytes, end) is that long once it is unpacked."""
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            start, unit, megabytes, end = content if isinstance(content, tuple) else (content, " ", 0, "")
            with archive.open(name, "w") as member:
                member.writelines(
                    [start.encode(), *[(unit * (MEGABYTE // len(unit))).encode()] * megabytes, end.encode()]
                )
    return data.getvalue()


def xlsx(rows="", after="", repeated=" ", megabytes=0):
    space = "http://schemas.openxmlformats.org"
    links, main = f"{space}/officeDocument/2006/relationships", f'xmlns="{space}/spreadsheetml/2006/main"'
    link = f'<Relationships xmlns="{space}/package/2006/relationships">'
    link += f'<Relationship Id="r" Type="{links}/%s" Target="%s"/></Relationships>'
    return zipped(
        {
            "_rels/.rels": link % ("officeDocument", "xl/workbook.xml"),
            "xl/_rels/workbook.xml.rels": link % ("worksheet", "sheet.xml"),
            "xl/workbook.xml": f'<workbook {main} xmlns:r="{links}"><sheets><sheet name="S" sheetId="1" r:id="r"/>'
            "</sheets></workbook>",
            "xl/sheet.xml": (
                f'<worksheet {main}><sheetData><row r="1"><c r="A1"><v>1</v></c></row>{rows}',
                *(repeated, megabytes, f"</sheetData>{after}</worksheet>"),
            ),
        }
    )


def archive(before, repeated, after):
    manifest = '{"format": "unbinder-archive", "version": 1, "pages": 1, "fileid": "a"}'
    page = '{"page":1,"status":"ok","elements":[{"id":0,"kind":"text","box":[0,0,9,9],"z":0,"payload":{"words":['
    return zipped({"manifest.json": manifest, "pages/000001.json": (page + before, repeated, 29, after + "]}}]}")})


ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(LEVELS))
GLYPH = (
    "/Font<</X <</Type/Font/Subtype/Type3/FontBBox[0 0 9 9]/FontMatrix[1 0 0 1 0 0]/FirstChar 97/LastChar 97"
    "/Widths[1]/Encoding<</Differences[97/a]>>/CharProcs<</a 7 0 R>> >> >>"
)
PAGES = {
    "spaces.pdf": lambda: pdf(flate("", b" ", 3000)),
    "paths.pdf": lambda: pdf(flate("", b"1 1 9 9 re f ", 1000)),
    "letters.pdf": lambda: pdf(flate("", text("a " * 200), 30)),
    "image.pdf": lambda: pdf(PAINT, "/XObject<</X 7 0 R>>", huge_grey()),
    "image-mask.pdf": lambda: pdf(
        PAINT, "/XObject<</X 7 0 R>>", stream(f"{GREY}/Width 1/Height 1/SMask 8 0 R", b"\0"), huge_grey()
    ),
    "inline-image.pdf": lambda: pdf(
        b"612 0 0 792 0 0 cm BI /W 60000/H 60000/BPC 8/CS/G/F/Fl ID " + deflated(b"\x80", 3434) + b"\nEI"
    ),
    "font.pdf": lambda: pdf(
        text("Words"),
        "/Font<</F <</Type/Font/Subtype/TrueType/BaseFont/A/FontDescriptor<</FontFile2 7 0 R>> >> >>",
        flate("", b"\0", 3000),
    ),
    "glyph.pdf": lambda: pdf(b"BT /X 9 Tf 72 72 Td (a) Tj ET", GLYPH, flate("", b"1 1 9 9 re f ", 1000)),
    "stamp.pdf": lambda: pdf(
        text("Words"),
        "",
        flate(FORM, b"1 1 9 9 re f ", 1000),
        page="/MediaBox[0 0 612 792]/Annots[<</Subtype/Stamp/Rect[0 0 612 792]/AP<</N 7 0 R>> >>]",
    ),
    "forms.pdf": lambda: nested("/XObject<</X {} 0 R>>", FORM, b"/X Do " * 10),
    "empty-forms.pdf": lambda: nested("/XObject<</X {} 0 R>>", FORM, b"/X Do " * 10, b" "),
    "patterns.pdf": lambda: nested(
        "/Pattern<</X {} 0 R>>",
        "/PatternType 1/PaintType 1/TilingType 1/BBox[0 0 99 99]/XStep 99/YStep 99",
        b"/Pattern cs /X scn " + b"0 0 90 90 re f " * 10,
    ),
    "masks.pdf": lambda: nested(
        "/ExtGState<</X <</SMask<</S/Luminosity/G {} 0 R>> >> >>",
        f"{FORM}/Group<</S/Transparency/CS/DeviceGray>>",
        b"/X gs " + b"0 0 90 90 re f " * 10,
    ),
    "pixels.png": lambda: png(HUGE_SIDE),
    "comment.png": lambda: png(64, (b"zTXt", b"Comment\0\0" + deflated(b"a", 3000))),
    "pixels.jpg": huge_jpeg,
    "pixels.tif": lambda: tiff(HUGE_SIDE),
    "tile.tif": lambda: tiff(64, tile=46_000),
    "entities.hocr": lambda: hocr(word(f"&e{LEVELS};"), f'<!DOCTYPE html [<!ENTITY e0 "ha">{ENTITIES}]>'),
    "nesting.hocr": lambda: hocr("<span class='ocr_line' title='bbox 1 1 9 9'>" * 50_000 + word("deep")),
    "tag.hocr": lambda: hocr("<a " + "class=a " * 200_000 + ">"),
    "words.hocr": lambda: hocr("<span class='ocr_line' title='bbox 1 1 900 20'>" + "a " * 3_000_000 + "</span>"),
    "box.hocr": lambda: hocr(word("far", "0 0 999999999 999999999") + word("near")),
}
POSTERS = {
    "digital.pdf": lambda: pdf(text(POSTER, 400), page=f"/MediaBox[0 0 {INCHES_200} {INCHES_200}]"),
    "user-unit.pdf": lambda: pdf(text(POSTER, 400), page=f"/MediaBox[0 0 {INCHES_200} {INCHES_200}]/UserUnit 75000"),
    "strip.pdf": lambda: pdf(text(POSTER), page=f"/MediaBox[0 490 {INCHES_200} 520]"),
    "scanned.pdf": lambda: scanned_poster(),
    "scanned-user-unit.pdf": lambda: scanned_poster(unit=20),
}
ARCHIVES = {
    "letters.zip": lambda: archive('["', "a", '",1,1,9,9,0,"helv",[0,0,0],false]'),
    "faults.zip": lambda: archive("", "0,", "0"),
}
SHEETS = {
    "stray.xlsx": lambda: xlsx('<row r="1000000"><c r="CU1000000"><v>1</v></c></row>'),
    "corner.xlsx": lambda: xlsx('<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'),
    "merged.xlsx": lambda: xlsx(after='<mergeCells><mergeCell ref="A1:XFD1048576"/></mergeCells>'),
    "cells.xlsx": lambda: xlsx(repeated="<row>" + "<c><v>1</v></c>" * 1000 + "</row>", megabytes=700),
}
