"""Sixteen float32 lanes as one value in kernels, with `+`, `*` and `/`.

Sentences are too short for LLVM's loop vectoriser to pay. It still maps these operations onto
whatever registers the processor has. The Python bodies are what runs when the JIT is off.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, register_model

from mtpipe.jit.intrinsics import define, repeated, vector_address
from mtpipe.ragged import Array

LANES = 16
_FLOAT = ir.FloatType()
_LLVM_VECTOR = ir.VectorType(_FLOAT, LANES)


def load(row: Array, at: int) -> Array:
    return row[at : at + LANES].copy()


def store(row: Array, at: int, vector: Array) -> None:
    row[at : at + LANES] = vector


def splat(value: float | np.floating) -> Array:
    return np.full(LANES, value, np.float32)


def total(vector: Array) -> np.float32:
    return vector.sum()


class _VectorType(types.Type):  # type: ignore[misc]
    pass


_VECTOR = _VectorType("float32x16")
_ROW = types.Array(types.float32, 1, "C", readonly=True)
register_model(_VectorType)(
    lambda manager, kind: models.PrimitiveModel(manager, kind, _LLVM_VECTOR)
)


def _address(context: Any, builder: Any, row: Any, at: Any) -> Any:
    array = context.make_array(_ROW)(context, builder, row)
    return vector_address(context, builder, array, at, _LLVM_VECTOR)


@define(load, _VECTOR, _ROW, types.intp)
def _load(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.load(_address(context, builder, *arguments), align=4)


@define(store, types.none, _ROW, types.intp, _VECTOR)
def _store(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    builder.store(arguments[2], _address(context, builder, *arguments[:2]), align=4)
    return context.get_dummy_value()


@define(splat, _VECTOR, types.float32)
def _splat(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return repeated(builder, arguments[0], LANES)


@define(total, types.float32, _VECTOR)
def _total(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind = ir.FunctionType(_FLOAT, [_FLOAT, _LLVM_VECTOR])
    name = f"llvm.vector.reduce.fadd.v{LANES}f32"
    reduce = cgutils.get_or_insert_function(builder.module, kind, name)
    return builder.call(reduce, [_FLOAT(-0.0), *arguments], fastmath=["reassoc"])


@define(operator.add, _VECTOR, _VECTOR, _VECTOR)
def _add(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.fadd(*arguments, flags=["contract"])


@define(operator.mul, _VECTOR, _VECTOR, _VECTOR)
def _multiply(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.fmul(*arguments, flags=["contract"])


@define(operator.truediv, _VECTOR, _VECTOR, _VECTOR)
def _divide(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.fdiv(*arguments)
