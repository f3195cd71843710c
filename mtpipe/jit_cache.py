"""Compiled functions on disk: a file for each, named after all that its machine code depends on.

Numba's own cache keeps serving a function after its callee in another file has changed, is not
shared between checkouts, and has an index that concurrent writers corrupt. Files that are named by
content need no lock, so any number of versions, environments and kinds of CPU can share a folder.
"""

import functools
import hashlib
import os
import pickle
import re
import sys
import time
import uuid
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

from mtpipe.progress import log

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")) / "mtpipe"
STALE_SECONDS = 30 * 24 * 3600
MOST_BYTES = 100 << 20  # one version of everything takes about a tenth of this
_TOOLS = sys.version, numba.__version__, llvmlite.__version__, np.__version__
_IMPORT = re.compile(rb"^from (mtpipe[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


class FunctionCache(NullCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        self._name = f"{function.__module__}.{function.__qualname__}"
        # Read now: by the first call, an upgrade may have replaced the files that were imported.
        self._source = _source_digest(function.__module__)
        self._ours = bool(_source(function.__module__))

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first import its whole compiler; loading needs only the runtime.
        rtsys.initialize(context)
        path = self._path(signature, context)
        try:
            parts = pickle.loads(path.read_bytes())
        except Exception:  # missing or damaged; unpickling can raise anything
            _start_compiling()
            return None
        with suppress(OSError):  # a read-only cache still serves
            os.utime(path)
        return CompileResult._rebuild(context, *parts)

    def save_overload(self, signature: Any, result: Any) -> None:
        if not self._ours or result.library.has_dynamic_globals:
            return
        path = self._path(signature, result.target_context)
        partial = path.with_name(f"{uuid.uuid4().hex}.partial.jit")
        try:
            CACHE.mkdir(parents=True, exist_ok=True)
            partial.write_bytes(serialize.dumps(result._reduce()))
            partial.replace(path)
        except OSError as error:
            _warn_unsaved(error.strerror)
            with suppress(OSError):
                partial.unlink()

    def _path(self, signature: Any, context: Any) -> Path:
        cpu = context.codegen().magic_tuple()
        key = self._source, signature, cpu, _TOOLS, numba.config.BOUNDSCHECK
        return CACHE / f"{self._name}-{hashlib.sha256(repr(key).encode()).hexdigest()[:20]}.jit"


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


@functools.cache
def _source_digest(module: str) -> bytes:
    """Of all the source that the module can inline."""
    return hashlib.sha256(b"".join(map(_source, sorted(_with_imports(module, set()))))).digest()


def _with_imports(module: str, seen: set[str]) -> set[str]:
    if module not in seen and _source(module):
        seen.add(module)
        for name in _imports(module):
            _with_imports(name, seen)
    return seen


@functools.cache
def _imports(module: str) -> list[str]:
    """Each `from mtpipe.x import y` gives mtpipe.x, and mtpipe.x.y in case that is a module."""
    names = []
    for parent, children in _IMPORT.findall(_source(module)):
        names += [parent, *(parent + b"." + child for child in re.findall(rb"\w+", children))]
    return [name.decode() for name in names]


@functools.cache
def _source(module: str) -> bytes:
    """The text of one of our modules; empty for packages and other names."""
    path = os.path.join(os.path.dirname(os.path.dirname(__file__)), *module.split(".")) + ".py"
    return Path(path).read_bytes() if os.path.isfile(path) else b""
