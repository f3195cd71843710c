import pytest

from mtpipe.lm.writing import compile_arpa
from tests.lm.reference import format_arpa


@pytest.fixture
def compiled(tmp_path):
    """Writes a model as `arpa`, and gives its probing binary."""

    def binary(model, order):
        (tmp_path / "arpa").write_text(format_arpa(model, order))
        compile_arpa(tmp_path / "arpa", tmp_path / "bin")
        return tmp_path / "bin"

    return binary
