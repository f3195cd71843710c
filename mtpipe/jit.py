"""How functions are compiled and cached.

`compiled` marks entry points, which Python calls and which may allocate. `kernel` marks inner
functions. Kernels are inlined and do no reference counting, which would cost more than their
work. So they cannot allocate, and must return only scalars: an array they returned would dangle.
"""

import fcntl
import functools
import hashlib
import os
import re
import shutil
import time
import typing
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic, overload, register_jitable

from mtpipe.progress import log

F = TypeVar("F", bound=Callable[..., Any])

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")) / "mtpipe"
STALE_SECONDS = 7 * 24 * 3600
_IMPORT = re.compile(rb"^from (mtpipe[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


@typing.overload
def kernel(function: F) -> F: ...
@typing.overload
def kernel(**options: Any) -> Callable[[F], F]: ...
def kernel(function: F | None = None, **options: Any) -> Any:
    """Use as `@kernel`, or with Numba's options as `@kernel(fastmath=True)`."""
    options = {"_nrt": False, "forceinline": True, "error_model": "numpy"} | options
    decorate = register_jitable(**options)
    return decorate(function) if function else decorate


def compiled(function: F) -> F:
    dispatcher = numba.njit(
        function, _nrt=True, nogil=True, error_model="numpy", no_cfunc_wrapper=True
    )
    folder = _cache_folder(function.__module__)
    if folder is not None and not numba.config.DISABLE_JIT:
        saved, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        dispatcher._cache = _Cache(function)
        numba.config.CACHE_DIR = saved
    return cast(F, dispatcher)


class _Cache(FunctionCache):  # type: ignore[misc]
    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first import its whole compiler; loading needs only the runtime.
        rtsys.initialize(context)
        loaded = self._load_overload(signature, context)
        if loaded is None:
            _announce()
        return loaded

    def save_overload(self, signature: Any, result: Any) -> None:
        # Numba takes no lock, and a full disk should cost only speed.
        with suppress(OSError), open(CACHE / "lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            self._save_overload(signature, result)


@functools.cache
def _announce() -> None:
    log.info("compiling for this machine; later runs skip this")


@functools.cache
def _cache_folder(module: str) -> Path | None:
    """A folder named after all the source that the module can inline, or None if unwritable.

    Numba alone would keep serving a function after its callee in another file had changed.
    """
    digest = hashlib.sha256(f"{numba.__version__} {numba.config.BOUNDSCHECK}".encode())
    for name in sorted(_with_imports(module, set())):
        digest.update(_source(name))
    folder = CACHE / f"{module}-{digest.hexdigest()[:16]}"
    try:
        if not folder.exists():
            _remove_stale(module)
        folder.mkdir(parents=True, exist_ok=True)
        os.utime(folder)
    except OSError:
        return None
    return folder if _source(module) and os.access(folder, os.W_OK) else None


def _remove_stale(module: str) -> None:
    for folder in CACHE.glob(f"{module}-*"):
        if folder.stat().st_mtime < time.time() - STALE_SECONDS:
            shutil.rmtree(folder, ignore_errors=True)


def _with_imports(module: str, seen: set[str]) -> set[str]:
    if module not in seen and _source(module):
        seen.add(module)
        for parent, names in _IMPORT.findall(_source(module)):
            _with_imports(parent.decode(), seen)
            for name in re.findall(rb"\w+", names):
                _with_imports(f"{parent.decode()}.{name.decode()}", seen)
    return seen


@functools.cache
def _source(module: str) -> bytes:
    """The text of one of our modules; empty for packages and other names."""
    path = os.path.join(os.path.dirname(os.path.dirname(__file__)), *module.split(".")) + ".py"
    return Path(path).read_bytes() if os.path.isfile(path) else b""


def _prefetch(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(8).as_pointer())
        i32 = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, i32, i32, i32])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(function, [address, i32(0), i32(3), i32(1)])

    return numba.void(array, numba.intp), generate


# prefetch(array, index) starts to load an element that will be needed soon.
prefetch: Callable[[Any, Any], None] = (
    (lambda array, index: None) if numba.config.DISABLE_JIT else intrinsic(_prefetch)
)


def _multiply_high(_: Any, left: Any, right: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        wide = ir.IntType(128)
        product = builder.mul(*(builder.zext(argument, wide) for argument in arguments))
        return builder.trunc(builder.lshr(product, wide(64)), ir.IntType(64))

    return numba.uint64(numba.uint64, numba.uint64), generate


def multiply_high(left: Any, right: Any) -> Any:
    """The upper half of the 128-bit product of two uint64."""
    return int(left) * int(right) >> 64


@overload(multiply_high, strict=False, jit_options={"forceinline": True})  # type: ignore
def _compile_multiply_high(left: Any, right: Any) -> Any:
    instruction = intrinsic(_multiply_high)
    return lambda left, right: instruction(left, right)


def lowest_bit(bits: Any) -> int:
    """The position of the lowest set bit of a uint64 that is not zero."""
    return (int(bits) & -int(bits)).bit_length() - 1


@overload(lowest_bit, strict=False, jit_options={"forceinline": True})  # type: ignore
def _compile_lowest_bit(bits: Any) -> Any:
    return lambda bits: numba.int64(trailing_zeros(bits))
