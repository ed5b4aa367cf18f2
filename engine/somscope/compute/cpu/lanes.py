"""A vector of floats for kernels, which LLVM lowers to the registers of any CPU.

Numba's own vectorizer cannot keep several running sums in registers across a loop. `+`, `-` and
`*` work on lanes, and a product that feeds a sum becomes one fused instruction.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic, models, overload, register_model

# Two registers' worth. With four nodes at a time that makes the eight running sums which keep a
# core's multipliers busy. Numba caches kernels by these same features.
LANES = 32 if "+avx512f" in cpu_target.target_context.codegen().magic_tuple()[2] else 16
Lanes = Any

_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_LINE = ir.ArrayType(ir.IntType(8), 64)
_INT = ir.IntType(32)
_FUSE = ("contract",)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_lanes = _LanesType()
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _operation(result: Any, emit: Callable[..., Any]) -> Any:
    """A function for kernels, of two arguments, from `emit(builder, first, second)`."""

    def typed(_: Any, first: Any, second: Any) -> Any:
        return result(first, second), lambda _, builder, __, values: emit(builder, *values)

    return intrinsic(typed)


def _address(context: Any, builder: Any, signature: Any, values: Any, unit: Any = _VECTOR) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    return builder.gep(builder.bitcast(array.data, unit.as_pointer()), [values[1]])


def _load(_: Any, array: Any, index: Any) -> Any:
    """Row `index` of a C-ordered float32 array of shape (n, LANES)."""
    return _lanes(array, types.intp), lambda *call: call[1].load(_address(*call), align=4)


def _store(_: Any, array: Any, index: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=4)

    return types.void(array, types.intp, value), emit


def _splat(_: Any, number: Any) -> Any:
    """One number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first = builder.insert_element(_VECTOR(ir.Undefined), values[0], _INT(0))
        return builder.shuffle_vector(first, first, ir.VectorType(_INT, LANES)(None))

    return _lanes(types.float32), emit


def _prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start to load the cache line at 64 × `index` bytes into an array. It cannot fault."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, signature, values, _LINE)
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _INT(0), _INT(3), _INT(1)])  # to read, keep, as data

    return types.void(array, types.intp), emit


def _count_bits(_: Any, bits: Any) -> Any:
    return bits(bits), lambda _, builder, __, values: builder.ctpop(values[0])


def _call(builder: Any, name: str, value: Any) -> Any:
    kind = ir.FunctionType(_VECTOR, [_VECTOR])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f32")
    return builder.call(function, [value])


def _at_most(builder: Any, left: Any, right: Any) -> Any:
    bits = builder.bitcast(builder.fcmp_ordered("<=", left, right), ir.IntType(LANES))
    return builder.zext(bits, ir.IntType(64))


load: Any = intrinsic(_load)
store: Any = intrinsic(_store)
splat: Any = intrinsic(_splat)
prefetch: Any = intrinsic(_prefetch)
least = _operation(_lanes, lambda b, x, y: b.select(b.fcmp_ordered("<", x, y), x, y))
most = _operation(_lanes, lambda b, x, y: b.select(b.fcmp_ordered(">", x, y), x, y))
add_size = _operation(_lanes, lambda b, x, y: b.fadd(x, _call(b, "fabs", y)))  # x + |y|
over_root = _operation(_lanes, lambda b, x, y: b.fdiv(x, _call(b, "sqrt", y)))  # x / √y
at_most = _operation(types.int64, _at_most)  # a bit for each lane where left <= right
count_bits: Any = intrinsic(_count_bits)
lowest_bit: Any = trailing_zeros


def _define(symbol: Any, instruction: str) -> None:
    compute = _operation(_lanes, lambda b, x, y: getattr(b, instruction)(x, y, flags=_FUSE))

    def choose(left, right):  # type: ignore[no-untyped-def]
        return (lambda left, right: compute(left, right)) if left == right == _lanes else None

    overload(symbol, jit_options={"forceinline": True})(choose)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
