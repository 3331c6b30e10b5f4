"""Operations on short rows, written as vector instructions.

A row has only a few dozen items, so a loop that the compiler vectorises would spend longer on its
set-up and remainder than on the row. Here rows are padded to whole blocks of 64 bytes instead.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from boa.model.arrays import Array

BLOCK_BYTES = 64


def padded(rows: int, columns: int, dtype: type) -> Array:
    """Zeros, with each row starting on a block and filling whole blocks."""
    row_bytes = -(-columns * np.dtype(dtype).itemsize // BLOCK_BYTES) * BLOCK_BYTES
    memory = np.zeros(rows * row_bytes + BLOCK_BYTES, np.uint8)
    aligned = memory[-memory.ctypes.data % BLOCK_BYTES :][: rows * row_bytes]
    return aligned.view(dtype).reshape(rows, -1)


@intrinsic
def dot(_: Any, left: Any, left_row: Any, right: Any, right_row: Any) -> Any:
    """`left[left_row] @ right[right_row]`, for padded float32 tables of one width."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        block = ir.VectorType(ir.FloatType(), BLOCK_BYTES // 4)
        first, second, blocks = _rows(context, builder, signature, values, block)
        total = cgutils.alloca_once_value(builder, block(None))
        with cgutils.for_range(builder, blocks) as loop:
            a, b = (
                builder.load(builder.gep(row, [loop.index]), align=4) for row in (first, second)
            )
            builder.store(builder.fadd(builder.load(total), builder.fmul(a, b)), total)
        kind = ir.FunctionType(block.element, [block.element, block])
        add_up = cgutils.get_or_insert_function(
            builder.module, kind, "llvm.vector.reduce.fadd.v16f32"
        )
        return builder.call(
            add_up, [block.element(-0.0), builder.load(total)], fastmath=["reassoc"]
        )

    return types.float32(left, types.intp, right, types.intp), generate


@intrinsic
def unite(_: Any, left: Any, left_row: Any, right: Any, right_row: Any) -> Any:
    """`left[left_row] |= right[right_row]`, for padded uint64 tables of one width."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        block = ir.VectorType(ir.IntType(64), BLOCK_BYTES // 8)
        first, second, blocks = _rows(context, builder, signature, values, block)
        with cgutils.for_range(builder, blocks) as loop:
            a, b = (builder.gep(row, [loop.index]) for row in (first, second))
            united = builder.or_(builder.load(a, align=8), builder.load(b, align=8))
            builder.store(united, a, align=8)
        return context.get_dummy_value()

    return types.void(left, types.intp, right, types.intp), generate


@intrinsic
def lowest_bit(_: Any, word: Any) -> Any:
    """The place of the lowest bit that is set."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], cgutils.true_bit)

    return types.int64(types.uint64), generate


@intrinsic
def count_bits(_: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.ctpop(values[0])

    return types.int64(types.uint64), generate


def _rows(context: Any, builder: Any, signature: Any, values: Any, block: Any) -> tuple[Any, ...]:
    """Pointers to the blocks of both rows, and the number of blocks in a row."""
    pointers = []
    for kind, table, row in zip(signature.args[::2], values[::2], values[1::2], strict=True):
        array = context.make_array(kind)(context, builder, table)
        width = builder.extract_value(array.shape, 1)
        start = builder.gep(array.data, [builder.mul(row, width)])
        pointers.append(builder.bitcast(start, block.as_pointer()))
    return *pointers, builder.udiv(width, width.type(block.count))
