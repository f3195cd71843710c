"""How functions are compiled.

`compiled` marks entry points, which Python calls and which may allocate. `kernel` marks inner
functions. Kernels are inlined and do no reference counting, which would cost more than their
work. So they cannot allocate, and must return only scalars: an array they returned would dangle.
"""

import typing
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic, overload, register_jitable

from mtpipe.jit_cache import FunctionCache

F = TypeVar("F", bound=Callable[..., Any])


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
    if not numba.config.DISABLE_JIT:
        dispatcher._cache = FunctionCache(function)
    return cast(F, dispatcher)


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
