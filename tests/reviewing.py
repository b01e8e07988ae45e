"""What the review app's browser tests do to a workspace and to a page."""

import os
import shutil
import sqlite3
from contextlib import closing

from unbinder.records.documents import PageId

MARKUP = "<img src=x onerror=alert(1)>"


def restore(root, source):
    """Make a workspace that is being served the same as another."""
    for name in ("labels.sqlite", "results.sqlite"):
        with closing(sqlite3.connect(source / name)) as old, closing(sqlite3.connect(root / name)) as new:
            old.backup(new)
    shutil.copyfile(source / "unbinder.yaml", root / "unbinder.yaml")
    shutil.rmtree(root / "models", ignore_errors=True)
    if (source / "models").exists():
        shutil.copytree(source / "models", root / "models", copy_function=os.link)


def first_page(ws, name):
    return PageId(next(file.fileid for file in ws.files if file.name.endswith(name)), 1)


def unlabelled(ws, kind):
    return [each for each in ws.documents() if each.type == kind and each.pages[0] not in ws.labels.pages()]


def key(page):
    return f"{page.fileid}/{page.number}"


def click_line(me, number):
    me.page.locator(".box.line").nth(number).click(force=True)
    me.settle()


def drag_over(me, ws, page, first, last):
    """Drag a box from one word to another on an upright page."""
    words = {word.text: word.box for word in reversed(ws.parsed(page).reading.words)}
    shown = me.page_view.bounding_box()
    scale = shown["width"] / ws.parsed(page).reading.frame.width
    me.page.mouse.move(shown["x"] + (words[first].x0 - 1) * scale, shown["y"] + (words[first].y0 - 1) * scale)
    me.page.mouse.down()
    me.page.mouse.move(shown["x"] + (words[last].x1 + 1) * scale, shown["y"] + (words[last].y1 + 1) * scale)
    me.page.mouse.up()


def finish_jobs(me):
    me.page.wait_for_selector("#activity:empty", state="attached", timeout=600_000)
    me.settle()
