"""The two innermost loops, on four rows of a matrix whose width is a multiple of `LANES`.

They are spelt out in portable LLVM vectors, which doubles their speed. Left to itself the
compiler spends as long on remainders and on checks for overlap as on a short row, and it does not
find the instruction that multiplies and adds 16-bit pairs.
"""

from collections.abc import Iterable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from .design import LANES

_INT = ir.IntType(32)
_FUSED = ("contract",)


class _Rows:
    """Emits code for the arguments `(matrix, rows, vector)`, in the precision of `vector`."""

    def __init__(self, context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        matrix, vector = (
            context.make_array(signature.args[k])(context, builder, arguments[k]) for k in (0, 2)
        )
        self.builder, self.vector, self.length = builder, vector.data, vector.nitems
        width = cgutils.unpack_tuple(builder, matrix.shape)[1]
        rows = (
            context.cast(builder, row, signature.args[1].dtype, types.intp)
            for row in cgutils.unpack_tuple(builder, arguments[1])
        )
        self.starts = [builder.gep(matrix.data, [builder.mul(row, width)]) for row in rows]
        element = vector.data.type.pointee
        self.whole = isinstance(element, ir.IntType)
        # Four sums of this size leave half of the registers free.
        lanes = LANES // 2 if isinstance(element, ir.DoubleType) else LANES
        self.run = ir.VectorType(_INT if self.whole else element, lanes)

    def offsets(self) -> Any:
        index = self.length.type
        return cgutils.for_range_slice(self.builder, index(0), self.length, index(self.run.count))

    def address(self, start: Any, offset: Any) -> Any:
        stored = ir.VectorType(start.type.pointee, self.run.count)
        return self.builder.bitcast(self.builder.gep(start, [offset]), stored.as_pointer())

    def load(self, start: Any, offset: Any) -> Any:
        widen = self.builder.sext if self.whole else self.builder.fpext
        return widen(self.builder.load(self.address(start, offset), align=1), self.run)

    def add(self, first: Any, second: Any) -> Any:
        builder = self.builder
        return builder.add(first, second) if self.whole else builder.fadd(first, second, "", _FUSED)

    def times(self, first: Any, second: Any) -> Any:
        builder = self.builder
        return builder.mul(first, second) if self.whole else builder.fmul(first, second, "", _FUSED)

    def pick(self, first: Any, second: Any, lanes: Iterable[int]) -> Any:
        chosen = list(lanes)
        return self.builder.shuffle_vector(first, second, ir.VectorType(_INT, len(chosen))(chosen))

    def add_neighbours(self, first: Any, second: Any, count: int) -> Any:
        return self.add(*(self.pick(first, second, range(odd, 2 * count, 2)) for odd in (0, 1)))

    def fold_to_four(self, run: Any) -> Any:
        while (half := run.type.count // 2) >= 4:
            run = self.add(*(self.pick(run, run, range(k, k + half)) for k in (0, half)))
        return run


def _emit_dot(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    rows = _Rows(context, builder, signature, arguments)
    total_type = ir.VectorType(_INT, LANES // 2) if rows.whole else rows.run
    totals = [cgutils.alloca_once_value(builder, total_type(None)) for _ in rows.starts]
    with rows.offsets() as (i, _):
        factors = rows.load(rows.vector, i)
        for total, start in zip(totals, rows.starts, strict=True):
            products = rows.times(rows.load(start, i), factors)
            if rows.whole:
                products = rows.add_neighbours(products, products, LANES // 2)
            builder.store(rows.add(builder.load(total), products), total)
    a, b, c, d = (rows.fold_to_four(builder.load(total)) for total in totals)
    sums = rows.add_neighbours(rows.add_neighbours(a, b, 4), rows.add_neighbours(c, d, 4), 4)
    scalars = [builder.extract_element(sums, _INT(k)) for k in range(4)]
    return context.make_tuple(builder, signature.return_type, scalars)


def _emit_add(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    rows = _Rows(context, builder, signature, arguments)
    scalars = cgutils.unpack_tuple(builder, arguments[3])
    firsts = [builder.insert_element(rows.run(None), scalar, _INT(0)) for scalar in scalars]
    factors = [rows.pick(first, first, [0] * rows.run.count) for first in firsts]
    with rows.offsets() as (i, _):
        total = rows.load(rows.vector, i)
        for start, factor in zip(rows.starts, factors, strict=True):
            total = rows.add(total, rows.times(rows.load(start, i), factor))
        builder.store(total, rows.address(rows.vector, i), align=1)
    return context.get_dummy_value()


def _dot_four(_: Any, matrix: Any, rows: Any, vector: Any) -> Any:
    """`matrix[rows] @ vector`; in 32 bits if they hold integers."""
    total = types.int32 if isinstance(vector.dtype, types.Integer) else vector.dtype
    return types.UniTuple(total, 4)(matrix, rows, vector), _emit_dot


def _add_four(_: Any, matrix: Any, rows: Any, vector: Any, factors: Any) -> Any:
    """`vector += factors @ matrix[rows]`."""
    return types.void(matrix, rows, vector, types.UniTuple(vector.dtype, 4)), _emit_add


dot_four: Any = intrinsic(_dot_four)
add_four: Any = intrinsic(_add_four)
