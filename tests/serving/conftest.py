import pytest

from tests.serving.client import Server, write_systems


@pytest.fixture(scope="session")
def systems(tmp_path_factory):
    return write_systems(tmp_path_factory.mktemp("systems"))


@pytest.fixture(scope="session")
def server(systems, tmp_path_factory):
    """Whatever the tests send it, it must log none of it, and leave no file."""
    folder = tmp_path_factory.mktemp("server")
    with Server(*systems, "--threads", 2, folder=folder) as server:
        yield server
        assert server.stop() == (0, "mt-serve: serving de to en, fr to en; Ctrl-C stops it\n")
    assert not list(folder.iterdir())
