"""Whatever Numba would freeze into a function must show in its description."""

import importlib
import sys
from collections import namedtuple

import numba
import pytest

import mtpipe
from mtpipe.jit.dependencies import describe

HEAD = "import enum, typing, numpy as np\nfrom mtpipe.jit import compiled, kernel\n"
KERNEL = "@kernel\ndef answer():\n    return {}"


@pytest.fixture
def described(tmp_path, monkeypatch):
    """Describes `ask`, in a module of a package whose own text is `callee`."""
    monkeypatch.setattr(mtpipe, "__path__", [*mtpipe.__path__, str(tmp_path)])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (tmp_path / "toy").mkdir()

    def describe_with(callee, imports="from . import answer", call="answer()"):
        (tmp_path / "toy" / "__init__.py").write_text(HEAD + callee)
        caller = f"{HEAD}{imports}\ndef ask():\n    return {call}"
        (tmp_path / "toy" / "caller.py").write_text(caller)
        importlib.invalidate_caches()
        description = describe(importlib.import_module("mtpipe.toy.caller").ask)
        del sys.modules["mtpipe.toy"], sys.modules["mtpipe.toy.caller"], mtpipe.toy
        return description

    return describe_with


@pytest.mark.parametrize(
    ("imports", "call"),
    [
        ("from . import answer", "answer()"),
        ("from .. import toy as other", "other.answer()"),
        ("import mtpipe.toy", "mtpipe.toy.answer()"),
        ("from mtpipe.toy import *", "[answer() for _ in range(2)]"),
        ("from . import answer", "np.a" + ".a".join(map(str, range(200))) + " + answer()"),
    ],
)
def test_callees_are_found_however_they_are_imported(described, imports, call):
    one, again, two = (described(KERNEL.format(n), imports, call) for n in (1, 1, 2))
    assert one == again != two


@pytest.mark.parametrize(
    "callee",
    [
        "N = 5 * {}\n" + KERNEL.format("N"),
        "N = np.zeros(5000)\nN[2500] = {}\n" + KERNEL.format("N[0]"),
        "N = (0, (np.uint64({}),))\n" + KERNEL.format("N"),
        "N = np.dtype([('a{}', 'f4')])\n" + KERNEL.format("np.zeros(1, N)"),
        "class N(typing.NamedTuple):\n    a{}: int\n" + KERNEL.format("N(0)"),
        "class N(enum.IntEnum):\n    A = {}\n" + KERNEL.format("N.A"),
        "@kernel(fastmath={} > 1)\ndef answer():\n    return 0",
        "@kernel\ndef answer(n={}):\n    return n",
        "@compiled\ndef answer():\n    return answer() + {}",
        "answer = (lambda n: kernel(lambda: n))({})",
    ],
)
def test_frozen_values_are_found(described, callee):
    one, again, two = (described(callee.format(n)) for n in (1, 1, 2))
    assert one == again != two


def test_comments_and_other_functions_do_not_count(described):
    assert described(KERNEL.format(1)) == described("# new\nother = 2\n" + KERNEL.format(1))


def test_the_order_of_an_arguments_fields_counts():
    one, two = (numba.typeof(((namedtuple("Pair", f)(0, 0),), 0)) for f in ("a b", "b a"))
    assert describe(one) != describe(two)
