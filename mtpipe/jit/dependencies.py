"""A description of all that a function's machine code depends on.

Numba compiles bytecode, and freezes the value of each global that it names. We follow those same
names to their values, so it does not matter how they were imported or computed. An edit recompiles
the functions that can reach it, and no others.
"""

import enum
import opcode
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba import types
from numba.core.dispatcher import Dispatcher

_LOAD_GLOBAL = opcode.opmap["LOAD_GLOBAL"]


def is_ours(module: str) -> bool:
    """What other packages hold is fixed by their versions."""
    return module.partition(".")[0] == "mtpipe"


def describe(value: Any) -> str:
    """Of a function, or of the Numba types of its arguments."""
    return repr(_Walk().describe(value, ()))


class _Walk:
    def __init__(self) -> None:
        self._seen: dict[Any, int] = {}

    def describe(self, value: Any, names: tuple[str, ...]) -> Any:
        """`names` are the attributes that the code in hand may take from a module."""
        match value:
            case Dispatcher():
                return self.describe(value.py_func, names)
            case FunctionType() if is_ours(value.__module__):
                return self._once(value) or self._function(value)
            case FunctionType():
                return value.__module__, value.__qualname__
            case ModuleType() if is_ours(value.__name__):
                used = {name: vars(value)[name] for name in names if name in vars(value)}
                return self._once((value, names)) or self.describe(used, names)
            case ModuleType():
                return value.__name__
            case CodeType():
                layout = value.co_argcount, value.co_varnames, value.co_names, value.co_freevars
                constants = self.describe(value.co_consts, ())
                return value.co_code.hex(), value.co_exceptiontable, layout, constants
            case dict():
                return [(key, self.describe(item, names)) for key, item in value.items()]
            case tuple():
                return self.describe(type(value), ()), [self.describe(v, names) for v in value]
            case frozenset():
                return sorted(map(repr, value))
            case np.ndarray():
                return value.dtype, value.shape, value.tobytes().hex()
            case enum.EnumType():
                return repr(value), value.__members__
            case type():
                return value, getattr(value, "_fields", ()), getattr(value, "_field_defaults", ())
            case types.BaseTuple():  # its name leaves out the fields of a named tuple
                return self.describe((getattr(value, "instance_class", None), *value.types), ())
        return value

    def _once(self, key: Any) -> str | None:
        """A reference, if this has been described already."""
        if key in self._seen:
            return f"#{self._seen[key]}"
        self._seen[key] = len(self._seen)
        return None

    def _function(self, function: Any) -> Any:
        codes, known = list(_with_inner(function.__code__)), function.__globals__
        used = {name: known[name] for code in codes for name in _globals(code) if name in known}
        enclosed = tuple(cell.cell_contents for cell in function.__closure__ or ())
        options = getattr(function, "jit_options", None)
        parts = function.__code__, function.__defaults__, options, enclosed, used
        names = tuple(name for code in codes for name in code.co_names)
        return function.__module__, function.__qualname__, self.describe(parts, names)


def _with_inner(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_inner(constant)


def _globals(code: CodeType) -> list[str]:
    """The names that are loaded as globals. `dis` would add a tenth of a second to start-up."""
    pairs = zip(code.co_code[::2], code.co_code[1::2])
    loaded = {argument >> 1 for operation, argument in pairs if operation == _LOAD_GLOBAL}
    return [name for i, name in enumerate(code.co_names) if i % 128 in loaded]  # one byte's worth
