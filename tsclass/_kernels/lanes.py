"""A Numba type for 64 bytes of floats, so that one expression works on many series or filters.

LLVM maps it to one AVX-512 register, or to several narrower ones on any other processor. Numbers
mix freely with lanes. Only float32 lanes may fuse a multiplication with an addition, so float64
lanes round exactly as plain Python does. The functions here exist in compiled code only.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, models, register_model

LANE_BYTES = 64

_intrinsic: Any = intrinsic  # its annotations wrongly ask callers for the typing context


class Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        self.width = LANE_BYTES * 8 // dtype.bitwidth
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.width))


def _broadcast(context: Any, builder: Any, value: Any, source: Any, lanes: Lanes) -> Any:
    if isinstance(source, Lanes):
        return value
    empty = context.get_value_type(lanes)(None)
    number = context.cast(builder, value, source, lanes.dtype)
    first = builder.insert_element(empty, number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(ir.IntType(32), lanes.width)(None))


def _define(function: Any, emit: Callable[..., Any], result: Any = None) -> None:
    """Compile `function` of lanes and numbers to `emit(builder, *vectors)`."""

    class Template(AbstractTemplate):
        key = staticmethod(function)

        def generic(self, arguments: Any, keywords: Any) -> Any:
            lanes = [kind for kind in arguments if isinstance(kind, Lanes)]
            return (result or lanes[0])(*arguments) if lanes else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes = next(kind for kind in signature.args if isinstance(kind, Lanes))
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(_broadcast(context, builder, *pair, lanes) for pair in pairs))

    infer_global(function, types.Function(Template))
    lower_builtin(function, Lanes, types.VarArg(types.Any))(lower)
    lower_builtin(function, types.Number, Lanes, types.VarArg(types.Any))(lower)


def _operation(emit: Callable[..., Any], result: Any = None) -> Callable[..., Any]:
    def compiled_only(*arguments: Any) -> Any:
        raise TypeError("Lanes exist only in compiled code.")

    _define(compiled_only, emit, result)
    return compiled_only


def _fusable(vector: Any) -> list[str]:
    return ["contract"] if vector.type.element == ir.FloatType() else []


def _call(builder: Any, name: str, vector: Any, result: Any = None) -> Any:
    suffix = f"v{vector.type.count}{vector.type.element.intrinsic_name}"
    signature = ir.FunctionType(result or vector.type, [vector.type])
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.{suffix}")
    return builder.call(function, [vector])


def _any_at_most(builder: Any, a: Any, b: Any) -> Any:
    bits = ir.IntType(a.type.count)
    mask = builder.bitcast(builder.fcmp_ordered("<=", a, b), bits)
    return builder.icmp_unsigned("!=", mask, bits(0))


def _cheaper(builder: Any, a: Any, b: Any) -> Any:
    # Floats without a sign order as their bits do, and more execution units compare integers.
    count = a.type.count
    bits = ir.VectorType(ir.IntType(LANE_BYTES * 8 // count), count)
    i, j = builder.bitcast(a, bits), builder.bitcast(b, bits)
    return builder.bitcast(builder.select(builder.icmp_signed("<", i, j), i, j), a.type)


_define(operator.add, lambda builder, a, b: builder.fadd(a, b, flags=_fusable(a)))
_define(operator.mul, lambda builder, a, b: builder.fmul(a, b, flags=_fusable(a)))
_define(operator.sub, lambda builder, a, b: builder.fsub(a, b))
_define(operator.truediv, lambda builder, a, b: builder.fdiv(a, b))
_define(abs, lambda builder, a: _call(builder, "fabs", a))

root = _operation(lambda builder, a: _call(builder, "sqrt", a))
lesser = _operation(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
greater = _operation(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
cheaper = _operation(_cheaper)  # `lesser`, for values that are never negative
any_at_most = _operation(_any_at_most, types.boolean)
if_at_most = _operation(
    lambda builder, a, b, yes, no: builder.select(builder.fcmp_ordered("<=", a, b), yes, no)
)
full_like = _operation(lambda builder, like, value: value)
least = _operation(
    lambda builder, a: builder.fpext(
        _call(builder, "vector.reduce.fmin", a, a.type.element), ir.DoubleType()
    ),
    types.float64,
)


@_intrinsic
def pointer(_: Any, array: Any, start: Any) -> Any:
    """The address of `array[start]`. Unlike a slice it has no reference count to keep up."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.gep(context.make_array(array)(context, builder, values[0]).data, [values[1]])

    return types.CPointer(array.dtype)(array, types.intp), emit


def _vector_at(context: Any, builder: Any, lanes: Lanes, address: Any, index: Any) -> Any:
    first = builder.gep(address, [builder.mul(index, index.type(lanes.width))])
    return builder.bitcast(first, context.get_value_type(lanes).as_pointer())


@_intrinsic
def load(_: Any, address: Any, index: Any) -> Any:
    """The `index`-th run of lanes after a pointer."""
    lanes = Lanes(address.dtype)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_vector_at(context, builder, lanes, *values), align=4)

    return lanes(address, types.intp), emit


@_intrinsic
def store(_: Any, address: Any, index: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _vector_at(context, builder, lanes, *values[:2]), align=4)

    return types.void(address, types.intp, lanes), emit


@_intrinsic(prefer_literal=True)
def registers(_: Any, like: Any, count: Any) -> Any:
    """Room for a constant number of lanes, which LLVM keeps in registers where it can."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        room = cgutils.alloca_once(builder, ir.ArrayType(values[0].type, count.literal_value))
        return builder.bitcast(room, values[0].type.as_pointer())

    return types.CPointer(like)(like, count), emit
