import pytest

from unbinder.export.code_table import document_codes, unknown_codes
from unbinder.labelling.renaming import rename
from unbinder.records.labels import CodeLabel


@pytest.fixture
def code(read_ws):
    """Codes the next document, and returns a function that gives its codes and those that are unknown."""
    documents = read_ws.documents()

    def code(*codes, considered=None):
        document = next(documents)
        read_ws.labels.add([CodeLabel(document.pages[0], codes, "coder", considered=considered)], "coder")
        return lambda: (document_codes(read_ws, document.docid), unknown_codes(read_ws)(document.docid))

    return code


@pytest.mark.parametrize("considered", [None, ("force",)])
def test_a_document_without_the_old_code_is_known_to_be_without_the_new(read_ws, code, considered):
    with_it, without = code("force"), code(considered=considered)
    rename(read_ws, "code", "force", "violence", "test")
    assert (with_it(), without()) == ((("violence",), ()), ((), ()))


def test_a_code_that_came_later_stays_unknown_in_a_renamed_label(read_ws, code):
    earlier = code("force")
    code("search")
    rename(read_ws, "code", "force", "violence", "test")
    assert earlier() == (("violence",), ("search",))


def test_a_merged_code_is_unknown_where_only_one_of_its_parts_was_looked_for(read_ws, code):
    code("force")
    before_taser = code()
    taser, after_taser = code("taser"), code()
    rename(read_ws, "code", "taser", "force", "test")
    assert (before_taser(), taser(), after_taser()) == (((), ("force",)), (("force",), ()), ((), ()))
