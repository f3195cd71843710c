"""Processor instructions that Numba has no name for.

Each has a Python body, which says what it does and runs outside compiled code, and a generator of
LLVM's code.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from mtpipe.jit.policy import F

_BIT, _BYTE, _INT, _LONG, _WIDE = map(ir.IntType, (1, 8, 32, 64, 128))
_BYTES = types.Array(types.uint8, 1, "C", readonly=True)


def prefetch(array: Any, index: Any) -> None:
    """Start to load an element that will be needed soon. It may lie outside the array."""


def multiply_high(left: Any, right: Any) -> np.uint64:
    """The upper half of the 128-bit product of two uint64."""
    return np.uint64(int(left) * int(right) >> 64)


def lowest_bit(bits: Any) -> int:
    """The position of the lowest set bit of a uint64 that is not zero."""
    return (int(bits) & -int(bits)).bit_length() - 1


def bit_length(bits: Any) -> int:
    return int(bits).bit_length()


def popcount(bits: Any) -> int:
    return int(bits).bit_count()


def four_bytes(data: Any, at: int) -> np.uint32:
    """As a little-endian number. They need not be aligned."""
    return data[at : at + 4].view(np.uint32)[0]


def eight_bytes(data: Any, at: int) -> np.uint64:
    return data[at : at + 8].view(np.uint64)[0]


def put_eight_bytes(data: Any, at: int, value: np.uint64) -> None:
    data[at : at + 8].view(np.uint64)[0] = value


def equal_bytes(text: Any, at: int, byte: int) -> np.uint64:
    """Bit i says whether `text[at + i]` is the byte. The text must have 64 bytes from there on."""
    return np.packbits(text[at : at + 64] == byte, bitorder="little").view(np.uint64)[0]


def define(function: Callable[..., Any], result: Any, *parameters: Any) -> Callable[[F], F]:
    """Declare a signature; the decorated function then generates its code."""

    def typing(context: Any) -> Any:
        def typer(a: Any, b: Any = None, c: Any = None) -> Any:
            fits = all(map(context.can_convert, (a, b, c), parameters))
            return result(*parameters) if fits else None

        return typer

    type_callable(function)(typing)
    return lower_builtin(function, *parameters)


def vector_address(context: Any, builder: Any, array: Any, at: Any, vector: Any) -> Any:
    """A pointer to the vector that starts at an element of the array."""
    if context.enable_boundscheck:
        for index in (at, builder.add(at, at.type(vector.count - 1))):
            cgutils.do_boundscheck(context, builder, index, array.nitems)
    return builder.bitcast(builder.gep(array.data, [at]), vector.as_pointer())


@type_callable(prefetch)  # type: ignore[untyped-decorator]
def _type_prefetch(context: Any) -> Any:
    return lambda array, index: types.none(array, types.intp)


@lower_builtin(prefetch, types.Array, types.intp)  # type: ignore[untyped-decorator]
def _prefetch(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    address = builder.bitcast(builder.gep(data, [arguments[1]]), _BYTE.as_pointer())
    kind = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
    function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
    builder.call(function, [address, _INT(0), _INT(3), _INT(1)])
    return context.get_dummy_value()


@define(multiply_high, types.uint64, types.uint64, types.uint64)
def _multiply_high(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    product = builder.mul(*(builder.zext(argument, _WIDE) for argument in arguments))
    return builder.trunc(builder.lshr(product, _WIDE(64)), _LONG)


@define(lowest_bit, types.int64, types.uint64)
def _lowest_bit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.cttz(*arguments, _BIT(0))


@define(bit_length, types.int64, types.uint64)
def _bit_length(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.sub(_LONG(64), builder.ctlz(*arguments, _BIT(0)))


@define(popcount, types.int64, types.uint64)
def _popcount(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.ctpop(*arguments)


def _bytes_at(context: Any, builder: Any, data: Any, at: Any, count: int) -> Any:
    array = context.make_array(_BYTES)(context, builder, data)
    return vector_address(context, builder, array, at, ir.VectorType(_BYTE, count))


@define(four_bytes, types.uint32, _BYTES, types.intp)
@define(eight_bytes, types.uint64, _BYTES, types.intp)
def _load(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    (data, at), bits = arguments, signature.return_type.bitwidth
    address = _bytes_at(context, builder, data, at, bits // 8)
    return builder.load(builder.bitcast(address, ir.IntType(bits).as_pointer()), align=1)


@define(put_eight_bytes, types.none, _BYTES, types.intp, types.uint64)
def _store(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data, at, value = arguments
    address = _bytes_at(context, builder, data, at, 8)
    builder.store(value, builder.bitcast(address, _LONG.as_pointer()), align=1)
    return context.get_dummy_value()


@define(equal_bytes, types.uint64, _BYTES, types.intp, types.uint8)
def _equal_bytes(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    text, at, byte = arguments
    loaded = builder.load(_bytes_at(context, builder, text, at, 64), align=1)
    return builder.bitcast(builder.icmp_unsigned("==", loaded, repeated(builder, byte, 64)), _LONG)


def repeated(builder: Any, value: Any, lanes: int) -> Any:
    """A vector with the value in each lane."""
    first = builder.insert_element(ir.VectorType(value.type, lanes)(None), value, _INT(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT, lanes)(None))
