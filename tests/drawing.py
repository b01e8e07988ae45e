"""Pages for tests: drawn as digital PDFs, and scanned from those."""

import io

import pymupdf
from PIL import Image


def typed(*pages, size=12, width=612, height=792):
    """A digital PDF with one page for each text."""
    pdf = pymupdf.open()
    for text in pages:
        pdf.new_page(width=width, height=height).insert_text((72, 90), text, fontsize=size, lineheight=1.5)
    return pdf


def picture(page, dpi=200):
    pixmap = page.get_pixmap(dpi=dpi, colorspace=pymupdf.csGRAY)
    return Image.frombytes("L", (pixmap.width, pixmap.height), pixmap.samples)


def scanned(pdf, dpi=200, degrees=0):
    """The same pages as images alone, rotated counter-clockwise by `degrees`."""
    scans = pymupdf.open()
    for page in pdf:
        image = picture(page, dpi).rotate(degrees, Image.Resampling.BICUBIC, expand=degrees % 90 == 0, fillcolor=255)
        image.save(png := io.BytesIO(), "PNG")
        scan = scans.new_page(width=image.width * 72 / dpi, height=image.height * 72 / dpi)
        scan.insert_image(scan.rect, stream=png.getvalue())
    return scans


def saved(pdf, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    pdf.save(path, deflate=True, no_new_id=True)
    return path
