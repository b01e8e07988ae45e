"""What the API answers with. Boxes are [x0, y0, x1, y1] on the page as a viewer shows the original."""

from pydantic import BaseModel

from unbinder.page_view import PageView


class Refusal(BaseModel):
    detail: str


class Parsed(BaseModel):
    pages: list[PageView]
