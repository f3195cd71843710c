"""Compiled functions on disk: a file for each, named after all that its machine code depends on.

Numba's own cache keeps serving a function after its callee in another file has changed, is not
shared between checkouts, and has an index that concurrent writers corrupt. Files that are named by
content need no lock, so any number of versions, environments and kinds of CPU can share a folder.
"""

import functools
import hashlib
import os
import pickle
import sys
import time
import uuid
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import serialize
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys

from mtpipe.jit.dependencies import describe, is_ours
from mtpipe.progress import log

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")) / "mtpipe"
STALE_SECONDS = 30 * 24 * 3600
MOST_BYTES = 100 << 20  # one version of everything takes about a tenth of this
_TOOLS = sys.version, numba.__version__, llvmlite.__version__, np.__version__
# The policy and the intrinsics act through Numba's registries, where no name leads to them.
_POLICY = [
    hashlib.sha256(p.read_bytes()).digest() for p in sorted(Path(__file__).parent.glob("*.py"))
]
_CHECKSUM_BYTES = 4


class FunctionCache(NullCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first import its whole compiler; loading needs only the runtime.
        rtsys.initialize(context)
        path = self._path(signature, context)
        try:
            parts = pickle.loads(_read_checked(path))
        except (OSError, ValueError):
            _start_compiling()
            return None
        with suppress(OSError):  # a read-only cache still serves
            os.utime(path)
        return CompileResult._rebuild(context, *parts)

    def save_overload(self, signature: Any, result: Any) -> None:
        if not is_ours(self._function.__module__) or result.library.has_dynamic_globals:
            return
        path = self._path(signature, result.target_context)
        partial = path.with_name(f"{uuid.uuid4().hex}.partial.jit")
        try:
            CACHE.mkdir(parents=True, exist_ok=True)
            data = serialize.dumps(_parts(result))
            partial.write_bytes(_checksum(path, data) + data)
            partial.replace(path)
        except OSError as error:
            _warn_unsaved(error.strerror)
            with suppress(OSError):
                partial.unlink()

    def _path(self, signature: Any, context: Any) -> Path:
        cpu = context.codegen().magic_tuple()
        code = describe(self._function), describe(tuple(signature))
        key = repr((code, cpu, _TOOLS, _POLICY, numba.config.BOUNDSCHECK))
        name = f"{self._function.__module__}.{self._function.__qualname__}"
        return CACHE / f"{name}-{hashlib.sha256(key.encode()).hexdigest()[:20]}.jit"


def _parts(result: Any) -> tuple[Any, ...]:
    """Compiled code needs only the constants of its callees' environments. Loading an environment
    imports its module, and some of Numba's take longer than loading all the code."""
    *parts, environments = result._reduce()
    return *parts, tuple(environment for environment in environments if environment.consts)


def _checksum(path: Path, data: bytes) -> bytes:
    return zlib.crc32(data, zlib.crc32(path.name.encode())).to_bytes(_CHECKSUM_BYTES)


def _read_checked(path: Path) -> bytes:
    """Damaged machine code would crash the process, or give wrong results."""
    stored = path.read_bytes()
    data = stored[_CHECKSUM_BYTES:]
    if stored[:_CHECKSUM_BYTES] != _checksum(path, data):
        raise ValueError("damaged")
    return data


@functools.cache
def _start_compiling() -> None:
    log.info("compiling for this machine; later runs skip this")
    with suppress(OSError):  # another process may be at it too
        _remove_stale()


@functools.cache
def _warn_unsaved(cause: str) -> None:
    remedy = "set XDG_CACHE_HOME to a writable folder, or every run will compile again"
    log.warning("warning: cannot keep compiled code in %s: %s; %s", CACHE, cause, remedy)


def _remove_stale() -> None:
    """Keep only what was used lately, up to a size."""
    files = {path: path.stat() for path in CACHE.glob("*.jit")}
    size = 0
    for path in sorted(files, key=lambda path: -files[path].st_mtime):
        size += files[path].st_size
        if size > MOST_BYTES or files[path].st_mtime < time.time() - STALE_SECONDS:
            path.unlink(missing_ok=True)
