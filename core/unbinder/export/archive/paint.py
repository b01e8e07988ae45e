"""Painting a page from its location matrix."""

from collections.abc import Mapping

import pymupdf

from unbinder.export.archive.matrix import PageMatrix
from unbinder.export.painting.canvas import Canvas, append_notice, points_per_unit


def paint_page(pdf: pymupdf.Document, matrix: PageMatrix, pictures: Mapping[int, bytes]) -> None:
    """Add the page to a PDF: shapes and pictures in z-order, and over them the words in reading order."""
    if matrix.status == "failed":
        append_notice(pdf, matrix.page)
        return
    scale = points_per_unit(matrix.width, matrix.height, in_points=matrix.in_points)
    canvas = Canvas(pdf, matrix.width, matrix.height, scale)
    for element in sorted(matrix.elements, key=lambda element: element.z):
        for shape in element.payload.shapes:
            canvas.polygon(shape.corners, shape.colour, shape.outlined)
        if element.payload.picture:
            canvas.picture(element.box, pictures[element.id])
    in_order = sorted(matrix.elements, key=lambda element: element.reading_order or 0)
    canvas.words(word for element in in_order for word in element.payload.words)
    canvas.finish()
