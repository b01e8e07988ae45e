"""A TrueType font for invisible text. Every character of every script gets its one glyph, a plain box."""

import struct
from functools import cache

EM, ASCENT, DESCENT, ADVANCE = 1000, 800, -200, 500


@cache
def glyphless_font() -> bytes:
    """The six tables that a PDF needs of a font. Viewers highlight the glyph's box, so it may not be empty."""
    bounds = (0, DESCENT, ADVANCE, ASCENT)
    steps = (0, 0, ADVANCE, 0, DESCENT, ASCENT - DESCENT, 0, DESCENT - ASCENT)
    glyph = struct.pack(">h4hHH4B8hxx", 1, *bounds, 3, 0, 1, 1, 1, 1, *steps)
    tables = {
        b"glyf": glyph,
        b"head": struct.pack(">4I2H16x4h5h", 0x10000, 0x10000, 0, 0x5F0F3CF5, 1, EM, *bounds, 0, 8, 2, 0, 0),
        b"hhea": struct.pack(">I3hH6h10xH", 0x10000, ASCENT, DESCENT, 0, ADVANCE, 0, 0, ADVANCE, 1, 0, 0, 2),
        b"hmtx": struct.pack(">HhHh", ADVANCE, 0, ADVANCE, 0),
        b"loca": struct.pack(">3H", 0, 0, len(glyph) // 2),
        b"maxp": struct.pack(">I6H16x", 0x10000, 2, 4, 1, 0, 0, 2),
    }
    directory = struct.pack(">I4H", 0x10000, len(tables), 64, 2, 16 * len(tables) - 64)
    body = b""
    for tag, table in tables.items():
        padded = table + bytes(-len(table) % 4)
        checksum = sum(word for (word,) in struct.iter_unpack(">I", padded)) % 2**32
        directory += struct.pack(">4s3I", tag, checksum, 12 + 16 * len(tables) + len(body), len(table))
        body += padded
    return directory + body
