import pytest
from faults import bombs
from faults.commands import MainJob


@pytest.fixture(scope="session")
def job(tmp_path_factory):
    return MainJob(tmp_path_factory.mktemp("job"))


@pytest.fixture(scope="session")
def huge(tmp_path_factory):
    """A folder with each bomb and poster."""
    folder = tmp_path_factory.mktemp("huge")
    for name, make in (bombs.PAGES | bombs.POSTERS | bombs.SHEETS | bombs.ARCHIVES).items():
        (folder / name).write_bytes(make())
    return folder
