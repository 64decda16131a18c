"""A Numba value that holds one number for each of `LANES` problems, in vector registers.

Running sums over patients do not vectorise, but the same sum for several models does. Such
values add, subtract, multiply and divide with one another and with plain numbers.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from ..compiled import inner

LANES = 16
_DOUBLES, _WORDS, _INTEGERS = (
    ir.VectorType(kind, LANES) for kind in (ir.DoubleType(), ir.IntType(64), ir.IntType(32))
)
_MANTISSA_BITS, _EXPONENT_BIAS = _WORDS(52), _INTEGERS(1023)
_TAYLOR = tuple(1 / math.factorial(power) for power in range(10, -1, -1))
_intrinsic: Callable[[Any], Any] = intrinsic


class _LanesType(types.Type):
    pass


_lanes = _LanesType("lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _DOUBLES))


def _elementwise(emit: Callable[..., Any], *kinds: Any) -> Any:
    """An intrinsic's signature and code, with plain numbers copied to every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def vector(value: Any, kind: Any) -> Any:
            if kind == _lanes:
                return value
            number = context.cast(builder, value, kind, types.float64)
            first = builder.insert_element(_DOUBLES(None), number, ir.IntType(32)(0))
            return builder.shuffle_vector(first, first, _INTEGERS(None))

        return emit(builder, *map(vector, arguments, signature.args, strict=True))

    return _lanes(*kinds), generate


def _define(instruction: str, *operators: Any) -> None:
    @_intrinsic
    def apply(_: Any, a: Any, b: Any) -> Any:
        return _elementwise(lambda builder, *both: getattr(builder, instruction)(*both), a, b)

    for each in operators:
        overload(each)(lambda a, b: (lambda a, b: apply(a, b)) if _lanes in (a, b) else None)


_define("fadd", operator.add, operator.iadd)
_define("fsub", operator.sub, operator.isub)
_define("fmul", operator.mul, operator.imul)
_define("fdiv", operator.truediv)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    row = context.cast(builder, arguments[1], signature.args[1], types.intp)
    first = builder.gep(array.data, [builder.mul(row, row.type(LANES))])
    return builder.bitcast(first, _DOUBLES.as_pointer())


@_intrinsic
def load(_: Any, array: Any, row: Any) -> Any:
    """A row of a contiguous float64 array with `LANES` columns."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=8)

    return _lanes(array, row), generate


@_intrinsic
def store(_: Any, array: Any, row: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=8)

    return types.void(array, row, _lanes), generate


@_intrinsic
def every(_: Any, number: Any) -> Any:
    """The same number in every lane."""
    return _elementwise(lambda builder, vector: vector, number)


@_intrinsic
def if_above(_: Any, value: Any, limit: Any, then: Any, otherwise: Any) -> Any:
    def emit(builder: Any, value: Any, limit: Any, then: Any, otherwise: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", value, limit), then, otherwise)

    return _elementwise(emit, value, limit, then, otherwise)


@_intrinsic
def _nearest_whole(_: Any, value: Any) -> Any:
    def emit(builder: Any, value: Any) -> Any:
        kind = ir.FunctionType(_DOUBLES, [_DOUBLES])
        rint = cgutils.get_or_insert_function(builder.module, kind, f"llvm.rint.v{LANES}f64")
        return builder.call(rint, [value])

    return _elementwise(emit, value)


@_intrinsic
def power_of_two(_: Any, whole: Any) -> Any:
    def emit(builder: Any, whole: Any) -> Any:
        biased = builder.add(builder.fptosi(whole, _INTEGERS), _EXPONENT_BIAS)
        return builder.bitcast(builder.shl(builder.zext(biased, _WORDS), _MANTISSA_BITS), _DOUBLES)

    return _elementwise(emit, whole)


@_intrinsic
def binary_exponent(_: Any, positive: Any) -> Any:
    """The base-2 logarithm, rounded down."""

    def emit(builder: Any, positive: Any) -> Any:
        biased = builder.lshr(builder.bitcast(positive, _WORDS), _MANTISSA_BITS)
        whole = builder.sub(builder.trunc(biased, _INTEGERS), _EXPONENT_BIAS)
        return builder.sitofp(whole, _DOUBLES)

    return _elementwise(emit, positive)


@inner
def larger(a: Any, b: Any) -> Any:
    return if_above(a, b, a, b)


@inner
def smaller(a: Any, b: Any) -> Any:
    return if_above(b, a, a, b)


@inner
def exp(value: Any) -> Any:
    """Good to 12 digits for values between -700 and 700."""
    whole = _nearest_whole(value * (1 / math.log(2.0)))
    rest = value - whole * math.log(2.0)
    series = every(_TAYLOR[0])
    for term in _TAYLOR[1:]:
        series = series * rest + term
    return series * power_of_two(whole)
