"""The row planner's two vector operations.

Its rows are a few dozen floats long. A compiled loop of that length spends most of its time in
overlap checks and a scalar remainder, so these work on whole blocks and rows are padded instead.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

LANES = 16
_BLOCK = ir.VectorType(ir.FloatType(), LANES)


def _block_at(context: Any, builder: Any, array_type: Any, array: Any, index: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), _BLOCK.as_pointer())


def _in_every_lane(builder: Any, value: Any) -> Any:
    first = builder.insert_element(ir.Constant(_BLOCK, None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


@intrinsic
def fill_block(_: Any, table: Any, at: Any, value: Any) -> Any:
    """table[at : at + LANES] = value"""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array, index, scalar = arguments
        place = _block_at(context, builder, table, array, index)
        builder.store(_in_every_lane(builder, scalar), place, align=4)

    return types.void(table, types.intp, types.float32), generate


@intrinsic
def lower_block(_: Any, table: Any, at: Any, source: Any, added: Any) -> Any:
    """table[at : at + LANES] = minimum(itself, table[source : source + LANES] + added)"""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array, index, source_index, scalar = arguments
        place = _block_at(context, builder, table, array, index)
        offered = builder.load(_block_at(context, builder, table, array, source_index), align=4)
        offered = builder.fadd(offered, _in_every_lane(builder, scalar))
        held = builder.load(place, align=4)
        lower = builder.select(builder.fcmp_ordered("<", offered, held), offered, held)
        builder.store(lower, place, align=4)

    return types.void(table, types.intp, types.intp, types.float32), generate
