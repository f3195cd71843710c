"""How functions are compiled.

`compiled` marks entry points, which Python calls and which may allocate. `kernel` marks inner
functions. Kernels are inlined and do no reference counting, which would cost more than their
work. So they cannot allocate, and must return only scalars: an array they returned would dangle.
"""

import typing
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

from mtpipe.jit.cache import FunctionCache

F = TypeVar("F", bound=Callable[..., Any])


@typing.overload
def kernel(function: F) -> F: ...
@typing.overload
def kernel(**options: Any) -> Callable[[F], F]: ...
def kernel(function: F | None = None, **options: Any) -> Any:
    """Use as `@kernel`, or with Numba's options as `@kernel(fastmath=True)`."""
    options = {"_nrt": False, "forceinline": True, "error_model": "numpy"} | options

    def decorate(function: Any) -> Any:
        function.jit_options = options  # for the cache
        return register_jitable(**options)(function)

    return decorate(function) if function else decorate


def compiled(function: F) -> F:
    dispatcher = numba.njit(
        function, _nrt=True, nogil=True, error_model="numpy", no_cfunc_wrapper=True
    )
    if not numba.config.DISABLE_JIT:
        dispatcher._cache = FunctionCache(function)
    return cast(F, dispatcher)
