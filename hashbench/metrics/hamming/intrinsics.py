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
_HALF_AS_BYTES = ir.VectorType(ir.IntType(8), 4 * VECTOR_WORDS)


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


def _count_bits(builder: Any, words: Any) -> Any:
    return _call(builder, "vector.reduce.add", _WORDS.element, _call(builder, "ctpop", words.type, words))


def _address(context: Any, builder: Any, signature: Any, args: Any, pointee: Any) -> Any:
    start = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.bitcast(builder.gep(start, [args[1]]), pointee.as_pointer())


def _vector_address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    # Code that uses vectors is unrolled by hand. LLVM would unroll its short loops again, and slow them.
    builder.function.attributes.add("optsize")
    return _address(context, builder, signature, args, _WORDS)


@intrinsic
def popcount(_: Any, word: Any) -> Any:
    """The number of set bits in an integer."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.zext(builder.ctpop(args[0]), _WORDS.element)

    return types.int64(word), emit


@intrinsic
def vector_popcount(_: Any, vector: Any) -> Any:
    """The number of set bits in a vector."""
    return types.int64(_vector), lambda context, builder, signature, args: _count_bits(builder, args[0])


@intrinsic
def lowest_set_bit(_: Any, word: Any) -> Any:
    """Its power of two, in a word that is not 0."""
    return word(word), lambda context, builder, signature, args: builder.cttz(args[0], cgutils.true_bit)


@intrinsic
def item_size(_: Any, array: Any) -> Any:
    """`array.itemsize`, but known to the compiler."""
    return types.intp(array), lambda *_: cgutils.intp_t(array.dtype.bitwidth // 8)


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """The vector that starts at a flat index of a C-ordered array. Bounds are not checked."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_vector_address(context, builder, signature, args), align=1)

    return _vector(array, types.intp), emit


@intrinsic
def load_word(_: Any, array: Any, index: Any) -> Any:
    """As `load`, but of one word."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args, _WORDS.element), align=1)

    return types.uint64(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    """The reverse of `load`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _vector_address(context, builder, signature, args), align=1)

    return types.void(array, types.intp, _vector), emit


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Ask for the cache line at a flat index, which may be past the array's end."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address, number = _address(context, builder, signature, args, cgutils.int8_t), cgutils.int32_t
        form = ir.FunctionType(ir.VoidType(), [address.type, number, number, number])
        function = cgutils.get_or_insert_function(builder.module, form, "llvm.prefetch.p0")
        builder.call(
            function, [address, number(0), number(2), number(1)]
        )  # to read, into the second cache, as data

    return types.void(array, types.intp), emit


@intrinsic
def repeated(_: Any, word: Any) -> Any:
    """A vector of one word."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = builder.insert_element(ir.Constant(_WORDS, None), args[0], ir.IntType(32)(0))
        return _shuffle(builder, first, first, [0] * VECTOR_WORDS)

    return _vector(types.uint64), emit


@intrinsic
def any_set(_: Any, vector: Any) -> Any:
    """Whether any bit of a vector is set."""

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
    """Add a vector's set bits to a counter that began as `repeated(0)`, at most 31 times.

    Half of the counter holds unpaired bits, and half counts the pairs in each byte: a full adder is cheaper
    than a popcount.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        (unpaired, pairs), (left, right) = (_halves(builder, each) for each in args)
        odd = builder.xor(left, right)
        carry = builder.or_(builder.and_(left, right), builder.and_(odd, unpaired))
        counts = _call(builder, "ctpop", _HALF_AS_BYTES, builder.bitcast(carry, _HALF_AS_BYTES))
        pairs = builder.add(pairs, builder.bitcast(counts, pairs.type))
        return _shuffle(builder, builder.xor(odd, unpaired), pairs, range(VECTOR_WORDS))

    return _vector(_vector, _vector), emit


@intrinsic
def total(_: Any, counter: Any) -> Any:
    """The bits that `count_into` has added."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        unpaired, pairs = _halves(builder, args[0])
        wide = builder.zext(
            builder.bitcast(pairs, _HALF_AS_BYTES), ir.VectorType(_WORDS.element, _HALF_AS_BYTES.count)
        )
        n_pairs = _call(builder, "vector.reduce.add", _WORDS.element, wide)
        return builder.add(_count_bits(builder, unpaired), builder.add(n_pairs, n_pairs))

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
