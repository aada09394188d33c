"""How every kernel is compiled."""

from typing import Any

from numba import njit, types
from numba.extending import intrinsic

kernel = njit(cache=True, nogil=True, error_model="numpy")


@intrinsic
def popcount(_: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda context, builder, signature, args: builder.ctpop(args[0])
