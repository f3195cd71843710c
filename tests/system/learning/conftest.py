import shutil

import pytest

from tests.system.toy import write_system


@pytest.fixture
def toy(tmp_path):
    return write_system(tmp_path / "toy")


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """A default system from the demo corpus, untuned."""
    from tests.system.learning.demo import make

    folder = tmp_path_factory.mktemp("learning")
    make(folder)
    return folder


@pytest.fixture
def demo(built, tmp_path):
    return shutil.copytree(built / "work/system", tmp_path / "system")
