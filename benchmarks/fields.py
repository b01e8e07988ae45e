"""CPU time to learn forms and read fields, against loading the same pages from a workspace.

python benchmarks/fields.py WORKSPACE
"""

import sys
from itertools import islice
from time import process_time

from unbinder.extract.fields import page_fields
from unbinder.extract.forms.learning import group_pages, learn_templates
from unbinder.extract.forms.templates import TemplateLibrary
from unbinder.records.tags import Tags
from unbinder.workspace import Workspace

PAGES = 200


def main(folder: str) -> None:
    with Workspace(folder) as ws:
        start = process_time()
        pages = {page.id: page for page in filter(None, map(ws.parsed, islice(ws.page_ids(), PAGES)))}
        loaded = process_time()
        templates = learn_templates(group_pages(pages.values())[0], lambda ids: [pages[each] for each in ids])
        learned, library = process_time(), TemplateLibrary(templates)
        count = sum(len(page_fields(page, Tags(), library, ws.settings.fields).fields) for page in pages.values())
        done = process_time()
    print(f"{len(pages)} pages, {len(templates.forms)} forms, {count} fields")
    for name, seconds in (("learning", learned - loaded), ("reading fields", done - learned)):
        print(f"{name}: {1000 * seconds / len(pages):.1f} ms a page, {seconds / (loaded - start):.1f} times loading")


if __name__ == "__main__":
    main(sys.argv[1])
