import pytest

from tools.models.small import SmallModels


@pytest.fixture(scope="session")
def no_models(tmp_path_factory):
    """Models that are to come from an empty folder, and so fail to load."""
    empty = str(tmp_path_factory.mktemp("no-model"))
    return SmallModels(empty, others=empty)
