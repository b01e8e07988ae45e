"""The hOCR export: a file for each input."""

import html
import os
import re
from pathlib import Path, PurePath

from unbinder.geometry import Box
from unbinder.records.documents import ParsedPage
from unbinder.workspace import Workspace
from unbinder.workspace.outputs import output_file

HOCR_HEAD = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE html>
<html xmlns="http://www.w3.org/1999/xhtml">
<head>
<title></title>
<meta http-equiv="Content-Type" content="text/html; charset=utf-8"/>
<meta name="ocr-system" content="unbinder"/>
<meta name="ocr-capabilities" content="ocr_page ocr_carea ocr_par ocr_line ocrx_word ocr_table ocr_image ocrp_wconf"/>
</head>
<body>
"""
HOCR_FOOT = "</body>\n</html>\n"

_REGION_CLASSES = {"table": "ocr_table", "chart": "ocr_image", "photo": "ocr_image", "drawing": "ocr_image"}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write_hocr(ws: Workspace, folder: Path) -> int:
    """Write each file's pages under its own name, or with its id added where that is taken. Returns how many files."""
    taken = {os.path.realpath(path) for file in ws.files for path in (file.path, file.hocr_path) if path}
    count = 0
    for file in ws.files.with_pages():
        target = _inside(folder, file.name).with_suffix(".hocr").resolve()
        if str(target) in taken:
            target = target.with_suffix(f".{file.fileid}.hocr")
        taken.add(str(target))
        with output_file(ws, target) as path, path.open("w", encoding="utf-8") as out:
            out.write(HOCR_HEAD)
            out.writelines(page_to_hocr(page, file.name) for page in filter(None, map(ws.parsed, file.page_ids)))
            out.write(HOCR_FOOT)
        count += 1
    return count


def _inside(folder: Path, name: str) -> Path:
    """The path for a name in the folder. The name of a container's member is its maker's, and may hold `..`."""
    return folder.joinpath(*("_" if part in ("..", "/") else part for part in PurePath(name).parts))


def page_to_hocr(page: ParsedPage, name: str) -> str:
    """One `ocr_page`, to stand between HOCR_HEAD and HOCR_FOOT. `name` is the original's file name."""
    frame = page.reading.frame

    def bbox(box: Box) -> str:
        return "bbox " + " ".join(str(max(0, round(edge))) for edge in frame.to_page(box))

    image = _escaped(name.replace("\\", "\\\\").replace('"', '\\"'))
    size = f"bbox 0 0 {round(frame.width)} {round(frame.height)}"
    parts = [f'<div class="ocr_page" title="{size}; image &quot;{image}&quot;; ppageno {page.id.number - 1}">']
    for region in page.layout.regions:
        if not region.lines and region.kind not in _REGION_CLASSES:
            continue
        parts.append(f'<div class="{_REGION_CLASSES.get(region.kind, "ocr_carea")}" title="{bbox(region.box)}">')
        parts.append(f'<p class="ocr_par" title="{bbox(region.box)}">')
        for line in region.lines:
            words = " ".join(
                f'<span class="ocrx_word" title="{bbox(word.box)}; x_wconf {round(100 * word.confidence)}">'
                f"{_escaped(word.text)}</span>"
                for word in (page.reading.words[index] for index in line.words)
            )
            parts.append(f'<span class="ocr_line" title="{bbox(line.box)}">{words}</span>')
        parts.append("</p></div>")
    return "\n".join([*parts, "</div>\n"])


def _escaped(text: str) -> str:
    return html.escape(_NOT_IN_XML.sub("", text))
