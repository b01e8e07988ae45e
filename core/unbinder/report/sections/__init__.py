"""The report's sections, in the order of the page.

A section is a module with a function `context(inputs)`, and a template of the same name beside it that is
rendered with what that returns. To add one, write the two files and list the module here.
"""

from unbinder.report.sections import (
    codes,
    columns,
    document_types,
    duplicates,
    emails,
    fields,
    gaps,
    ledger,
    models,
    redactions,
    versions,
)

SECTIONS = (ledger, document_types, duplicates, gaps, redactions, emails, fields, columns, codes, models, versions)
