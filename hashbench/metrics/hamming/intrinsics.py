"""The processor's operations that the kernels need and numba lacks.

A vector is `VECTOR_WORDS` 64-bit words. LLVM maps it to the registers that the processor has (AVX-512, AVX2,
SSE, NEON), so nothing here names an instruction set.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

Vector: TypeAlias = Any

VECTOR_WORDS = 8

intrinsic: Callable[[Any], Any] = extending.intrinsic  # callers do not pass the first argument

_WORDS = ir.VectorType(ir.IntType(64), VECTOR_WORDS)


class _VectorType(types.Type):
    pass


_vector = _VectorType("hashbench_vector")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _WORDS)


def _call(builder: Any, name: str, result: Any, value: Any) -> Any:
    """Call an LLVM intrinsic that is overloaded on the vector type of its argument."""
    name = f"llvm.{name}.v{value.type.count}{value.type.element}"
    function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(result, [value.type]), name)
    return builder.call(function, [value])


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    start = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.bitcast(builder.gep(start, [args[1]]), _WORDS.as_pointer())


@intrinsic
def popcount(_: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.zext(builder.ctpop(args[0]), _WORDS.element)

    return types.int64(word), emit


@intrinsic
def lowest_set_bit(_: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, args: builder.cttz(args[0], cgutils.true_bit)


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """The vector that starts at a flat index of a C-ordered array. Bounds are not checked."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=1)

    return _vector(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args), align=1)

    return types.void(array, types.intp, _vector), emit


@intrinsic
def repeated(_: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = builder.insert_element(ir.Constant(_WORDS, None), args[0], ir.IntType(32)(0))
        return _shuffle(builder, first, first, [0] * VECTOR_WORDS)

    return _vector(types.uint64), emit


@intrinsic
def any_set(_: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        merged = _call(builder, "vector.reduce.or", _WORDS.element, args[0])
        return builder.icmp_unsigned("!=", merged, merged.type(0))

    return types.boolean(_vector), emit


def _shuffle(builder: Any, first: Any, second: Any, places: Sequence[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(ir.IntType(32), len(places))(list(places)))


def _halves(builder: Any, vector: Any) -> list[Any]:
    half = VECTOR_WORDS // 2
    return [_shuffle(builder, vector, vector, range(start, start + half)) for start in (0, half)]


@intrinsic
def count_into(_: Any, counter: Any, vector: Any) -> Any:
    """Add a vector's set bits to a counter that began as `repeated(0)`.

    Half of the counter holds unpaired bits, and half counts pairs: a full adder is cheaper than a popcount.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        (unpaired, pairs), (left, right) = (_halves(builder, each) for each in args)
        odd = builder.xor(left, right)
        carry = builder.or_(builder.and_(left, right), builder.and_(odd, unpaired))
        pairs = builder.add(pairs, _call(builder, "ctpop", carry.type, carry))
        return _shuffle(builder, builder.xor(odd, unpaired), pairs, range(VECTOR_WORDS))

    return _vector(_vector, _vector), emit


@intrinsic
def total(_: Any, counter: Any) -> Any:
    """The bits that `count_into` has added."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        unpaired, pairs = _halves(builder, args[0])
        sums = builder.add(_call(builder, "ctpop", unpaired.type, unpaired), builder.add(pairs, pairs))
        return _call(builder, "vector.reduce.add", _WORDS.element, sums)

    return types.int64(_vector), emit


def _define_operator(python_operator: Any, instruction: str) -> None:
    @lower_builtin(python_operator, _VectorType, _VectorType)
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return getattr(builder, instruction)(*args)

    @type_callable(python_operator)
    def typing(_: Any) -> Any:
        return lambda left, right: _vector if left == right == _vector else None


_define_operator(operator.and_, "and_")
_define_operator(operator.or_, "or_")
_define_operator(operator.xor, "xor")
_define_operator(operator.lshift, "shl")
_define_operator(operator.rshift, "lshr")
