"""The stage that finds a document's email messages."""

from unbinder.extract.emails.labels import may_hold_a_header
from unbinder.pipeline.inputs import DocumentInputs
from unbinder.records.messages import DocumentMessages
from unbinder.records.reading import Reading
from unbinder.records.stamps import PageStamps


def find_in_document(inputs: DocumentInputs) -> DocumentMessages:
    pages = inputs.document.pages
    if not any(may_hold_a_header(inputs.get(Reading, page)) for page in pages):
        return DocumentMessages()
    from unbinder.extract.emails.messages import find_messages  # most runs meet no email

    read = [(page, inputs.get(Reading, page), inputs.get(PageStamps, page)) for page in pages]
    return DocumentMessages(find_messages(read, inputs.settings.fields.legible_from))
