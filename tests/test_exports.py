"""The names at the top of the package."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import mtpipe
from mtpipe.errors import strings

ROOT = Path(mtpipe.__file__).parent.parent


def test_importing_the_package_loads_nothing_else():
    code = "import sys, mtpipe; print([m for m in sys.modules if m.startswith('mtpipe.')])"
    found = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert found.stdout == "[]\n"


def test_type_checkers_see_the_same_names():
    tree = ast.parse(Path(mtpipe.__file__).read_text())
    imports = [node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
    typed = {name.asname: node.module for node in imports for name in node.names if name.asname}
    assert typed == mtpipe._EXPORTS


@pytest.mark.parametrize("name", mtpipe.__all__)
def test_each_name_loads(name):
    assert callable(getattr(mtpipe, name))
    assert name in dir(mtpipe)


def test_an_unknown_name_is_an_attribute_error():
    assert not hasattr(mtpipe, "nothing")


def test_a_wrong_item_is_named():
    assert strings(iter("ab"), "texts") == ["a", "b"]
    with pytest.raises(TypeError, match=r"texts\[1\] is float"):
        strings(["a", float("nan"), "b"], "texts")
    with pytest.raises(TypeError, match="put a single string in a list"):
        strings("a b", "texts")
