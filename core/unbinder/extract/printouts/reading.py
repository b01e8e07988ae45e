"""Reading a run of like pages into records, where it is a printout."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain, islice, pairwise

from unbinder.config import Settings
from unbinder.extract.printouts.building import RecordBuilder
from unbinder.extract.printouts.checks import check_pages, pages_skipped
from unbinder.extract.printouts.lines import ReportPage, report_page
from unbinder.extract.printouts.runs import PageRun
from unbinder.extract.printouts.template import ReportTemplate, learn_template
from unbinder.extract.printouts.validation import OF_A_LONG_REPORT, OF_A_PAGE, share_explained
from unbinder.records.cues import PageCues
from unbinder.records.documents import PageId
from unbinder.records.printouts import PrintoutPage
from unbinder.records.reading import Reading

PAGES_STUDIED = 40
TEMPLATES_REMEMBERED = 3

ShiftedPage = tuple[PageId, float]
"""A page, with the shift that lays it over the others of its report."""


def read_run(
    run: PageRun,
    reading_of: Callable[[PageId], Reading],
    cues_of: Callable[[PageId], PageCues],
    settings: Settings,
    earlier: Sequence[ReportTemplate] = (),
) -> Iterator[tuple[PageId, PrintoutPage, ReportTemplate]]:
    """The pages that belong to a printout, in order, each with its template. Only a few are held at a time.

    `earlier` holds the templates of the last reports before the run, one of which it may go on with.
    """

    @lru_cache(maxsize=2 * PAGES_STUDIED)
    def lines_of(page: PageId, shift: float) -> ReportPage:
        return report_page(page, reading_of(page), shift)

    last = list(run.shifts)[-1]
    for report, template in _reports(run, lines_of, list(earlier), settings):
        numbers = [(page, cues_of(page)) for page, _ in report]
        cut_short = run.cut_short and report[-1][0] == last
        pages = (lines_of(*page) for page in report)
        for page, printout in _read_report(template, pages, numbers, cut_short, settings):
            yield page, printout, template


def may_resume(run: PageRun, reading_of: Callable[[PageId], Reading], earlier: Sequence[ReportTemplate]) -> bool:
    """Whether a page of the run has a header or a running line of one of the earlier reports."""
    pages = (report_page(page, reading_of(page), shift) for page, shift in run.shifts.items())
    return any(template.recognises(page) for page in pages for template in earlier)


def _reports(
    run: PageRun, lines_of: Callable[[PageId, float], ReportPage], known: list[ReportTemplate], settings: Settings
) -> Iterator[tuple[list[ShiftedPage], ReportTemplate]]:
    """The run in parts, each with its template. A part ends before two pages that its template does not explain."""
    rest = list(run.shifts.items())
    while rest:
        studied = [lines_of(*page) for page in rest[:PAGES_STUDIED]]
        template = learn_template(studied, settings.records.starts_at) or _earlier_template(known, studied)
        count = len(studied)
        if template:
            later = template.read(lines_of(*page) for page in rest) if rest[count:] else ()
            fits = islice((share_explained(blocks, template.kinds) >= OF_A_PAGE for _, blocks in later), count, None)
            count += next((at for at, two in enumerate(pairwise(fits)) if not any(two)), len(rest))
            known[:] = [template, *(each for each in known if each is not template)][:TEMPLATES_REMEMBERED]
            yield rest[:count], template
        rest = rest[count:]


def _earlier_template(known: Sequence[ReportTemplate], pages: Sequence[ReportPage]) -> ReportTemplate | None:
    """The template of a report that goes on here, after a letter or a lost page, with too little to learn from."""
    for template in (each for each in known if each.recognises(pages[0])):
        blocks = [block for _, on_page in template.read(pages) for block in on_page]
        if share_explained(blocks, template.kinds) >= OF_A_LONG_REPORT:
            return template
    return None


def _read_report(
    template: ReportTemplate,
    pages: Iterable[ReportPage],
    numbers: Sequence[tuple[PageId, PageCues]],
    cut_short: bool,
    settings: Settings,
) -> Iterator[tuple[PageId, PrintoutPage]]:
    """Each page of one report with its records. `cut_short` says that the page after its last could not be read."""
    builder = RecordBuilder(template.kinds, settings.fields)
    # Each page is built once the next has been read, which may finish its last value.
    for at, (this, following) in enumerate(pairwise(chain(template.read(pages), [None]))):
        found = builder.build(*this) if this else PrintoutPage()
        page, cues = numbers[at]
        if following:
            broken = pages_skipped(cues, numbers[at + 1][1])
            checks = builder.close() if broken else []
        else:
            broken = cut_short or cues.number < cues.total
            checks = [*builder.close(), *check_pages(numbers)]
        yield page, replace(found, checks=(*found.checks, *checks), breaks_off=broken)
