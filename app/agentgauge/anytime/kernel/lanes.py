"""Defines a Numba type that holds one small integer for each of 16 repeats, and works on all of them at once.

Code on `Lanes` reads like scalar code, and every operation is an LLVM vector instruction, so nothing
is left to the auto-vectoriser. LLVM splits the vectors to fit the processor at hand.

- Lanes have 16 or 32 bits, and wrap around. A plain integer beside them goes to every lane.
- A comparison gives a mask: all ones where it holds, else zero. `mask & value` keeps or clears a value.
- `>>` shifts zeros in.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

WIDTH = 16

# These exist only in compiled code, where Numba checks them.
Lanes: TypeAlias = Any
Table: TypeAlias = Any


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, bits: int) -> None:
        self.bits = bits
        super().__init__(name=f"Lanes{bits}")


def _vector(bits: int) -> Any:
    return ir.VectorType(ir.IntType(bits), WIDTH)


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _LanesType) -> None:
        super().__init__(manager, kind, _vector(kind.bits))


_SHORT, _LONG = _LanesType(16), _LanesType(32)


def _widest(*kinds: Any) -> _LanesType:
    return _LONG if _LONG in kinds else _SHORT


def _as_lanes(builder: Any, value: Any, bits: int) -> Any:
    """Resize lanes to `bits`, or copy a plain integer to every lane."""
    vector = _vector(bits)
    if isinstance(value.type, ir.VectorType):
        return (builder.sext if value.type.element.width < bits else builder.trunc)(value, vector)
    scalar = (builder.sext if value.type.width < bits else builder.trunc)(value, vector.element)
    first = builder.insert_element(vector(None), scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _vector(32)(None))


def _is_set(builder: Any, lanes: Any) -> Any:
    return builder.icmp_signed("!=", lanes, lanes.type(None))


def _call(builder: Any, name: str, *operands: Any) -> Any:
    vector = operands[0].type
    kind = ir.FunctionType(vector, [operand.type for operand in operands])
    full_name = f"llvm.{name}.v{WIDTH}i{vector.element.width}"
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, full_name), operands)


def _define_binary(function: Any, emit: Callable[[Any, Any, Any], Any], compares: bool = False) -> None:
    def result(a: Any, b: Any) -> _LanesType | None:
        if not isinstance(a, _LanesType) and not isinstance(b, _LanesType):
            return None
        return _SHORT if compares else _widest(a, b)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        a, b = (_as_lanes(builder, value, _widest(*signature.args).bits) for value in values)
        return _as_lanes(builder, emit(builder, a, b), signature.return_type.bits)

    type_callable(function)(lambda context: result)
    for kinds in ((_LanesType, _LanesType), (_LanesType, types.Integer), (types.Integer, _LanesType)):
        lower_builtin(function, *kinds)(lower)


def _define_unary(function: Any, emit: Callable[[Any, Any], Any]) -> None:
    type_callable(function)(lambda context: lambda a: a if isinstance(a, _LanesType) else None)
    lower_builtin(function, _LanesType)(lambda context, builder, signature, values: emit(builder, *values))


def _comparison(sign: str) -> Callable[[Any, Any, Any], Any]:
    return lambda builder, a, b: builder.icmp_signed(sign, a, b)


for _name, _instruction in {
    **{"add": "add", "sub": "sub", "mul": "mul", "rshift": "lshr"},
    **{"and": "and_", "or": "or_", "xor": "xor"},
}.items():
    for _form in (f"__{_name}__", f"__i{_name}__"):
        _define_binary(getattr(operator, _form), getattr(ir.IRBuilder, _instruction))
for _name, _sign in {"lt": "<", "le": "<=", "eq": "==", "ne": "!=", "ge": ">=", "gt": ">"}.items():
    _define_binary(getattr(operator, _name), _comparison(_sign), compares=True)
_define_binary(min, lambda builder, a, b: _call(builder, "smin", a, b))
_define_binary(max, lambda builder, a, b: _call(builder, "smax", a, b))
_define_unary(abs, lambda builder, a: _call(builder, "abs", a, cgutils.false_bit))
_define_unary(operator.invert, lambda builder, a: builder.xor(a, a.type([-1] * WIDTH)))


def _primitive(typer: Callable[..., Any]) -> Callable[..., Any]:
    """Make a compiled function from `typer`, which returns its signature and the code to emit."""
    function: Callable[..., Any] = intrinsic(typer)
    return function


@_primitive
def short(typing: Any, value: Any) -> Any:
    """Return `value` as 16-bit lanes."""
    return _SHORT(value), lambda context, builder, signature, values: _as_lanes(builder, values[0], 16)


@_primitive
def long(typing: Any, value: Any) -> Any:
    """Return `value` as 32-bit lanes."""
    return _LONG(value), lambda context, builder, signature, values: _as_lanes(builder, values[0], 32)


@_primitive
def where(typing: Any, mask: Any, yes: Any, no: Any) -> Any:
    """Return `yes` in the lanes where `mask` is not zero, and `no` in the others."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        choices = (_as_lanes(builder, value, signature.return_type.bits) for value in values[1:])
        return builder.select(_is_set(builder, values[0]), *choices)

    return _widest(yes, no)(mask, yes, no), emit


@_primitive
def which(typing: Any, mask: Any) -> Any:
    """Return a plain integer with one bit for each lane that is not zero; so `if which(mask)` asks for any."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.zext(builder.bitcast(_is_set(builder, values[0]), ir.IntType(WIDTH)), ir.IntType(64))

    return types.int64(mask), emit


@_primitive
def ones(typing: Any, value: Any) -> Any:
    """Return how many bits are set, in each lane or in a plain 64-bit integer."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _call(builder, "ctpop", *values) if isinstance(value, _LanesType) else builder.ctpop(*values)

    return value(value), emit


@_primitive
def below(typing: Any, dice: Any, count: Any) -> Any:
    """Turn 32 random bits into a number from 0 to `count` - 1."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        a, b = (builder.zext(_as_lanes(builder, value, 32), _vector(64)) for value in values)
        return builder.trunc(builder.lshr(builder.mul(a, b), _vector(64)([32] * WIDTH)), _vector(32))

    return _LONG(dice, count), emit


def _row_pointer(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    table = signature.args[0]
    data = context.make_array(table)(context, builder, values[0]).data
    vector = _vector(table.dtype.bitwidth)
    return builder.gep(builder.bitcast(data, vector.as_pointer()), [values[1]], source_etype=vector)


@_primitive
def load(typing: Any, table: Any, row: Any) -> Any:
    """Return a row of a contiguous (rows, WIDTH) array of int16 or int32."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer = _row_pointer(context, builder, signature, values)
        return builder.load(pointer, align=2, typ=_vector(table.dtype.bitwidth))

    return _LanesType(table.dtype.bitwidth)(table, types.intp), emit


@_primitive
def store(typing: Any, table: Any, row: Any, value: Any) -> Any:
    """Write a row that `load` can read."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes = _as_lanes(builder, values[2], table.dtype.bitwidth)
        builder.store(lanes, _row_pointer(context, builder, signature, values), align=2)
        return context.get_dummy_value()

    return types.none(table, types.intp, value), emit
