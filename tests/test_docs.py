import re
from pathlib import Path

import pytest
from typer.main import get_command

from unbinder.config import Settings
from unbinder.config.section import Section
from unbinder_serving.cli import app

ROOT = Path(__file__).parents[1]
REFERENCE = ROOT / "docs" / "reference"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def links(page):
    for target in re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        if "://" not in target:
            path, _, anchor = target.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def setting_names(section):
    for name, field in section.model_fields.items():
        yield name
        if isinstance(field.default, Section):
            yield from setting_names(type(field.default))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_to_a_file_and_its_heading(page):
    broken = [(to, anchor) for to, anchor in links(page) if not to.exists() or (anchor and anchor not in anchors(to))]
    assert not broken


def test_every_page_is_listed_in_the_readme_or_the_architecture():
    lists = (ROOT / "README.md", ROOT / "docs" / "internals" / "architecture.md")
    assert set(PAGES) <= {*lists, *(to for page in lists for to, _ in links(page))}


def test_the_reference_has_every_command():
    text = (REFERENCE / "commands.md").read_text()
    assert not [name for name in get_command(app).commands if f"`{name}" not in text]


def test_the_reference_has_every_setting():
    words = set(re.findall(r"\w+", "".join(prose(REFERENCE / f"{page}.md") for page in ("settings", "layex", "http"))))
    assert set(setting_names(Settings)) <= words
