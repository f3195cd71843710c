import pytest

from tests.building.tiny import Build


@pytest.fixture(scope="session")
def unbroken(tmp_path_factory):
    build = Build(tmp_path_factory.mktemp("unbroken"))
    build.make("-j2", "score")
    return build


@pytest.fixture
def build(tmp_path):
    return Build(tmp_path)
