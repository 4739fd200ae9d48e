"""Compiles and caches kernels. Holds every use of numba's private members; pyproject.toml caps it."""

from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime.nrt import rtsys

P = ParamSpec("P")
T = TypeVar("T")


class _Cache(FunctionCache):
    """A kernel cache that loads without setting up the compiler, which doubles a command's start-up."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        return self._load_overload(sig, target_context)  # type: ignore[no-untyped-call]


def compile_kernel(function: Callable[P, T], *, allocates: bool = True, **options: Any) -> Callable[P, T]:
    """Returns a kernel that runs without the GIL. Unless it `allocates`, it counts no array references."""
    if not allocates:
        options["_nrt"] = False
    dispatcher: Any = numba.njit(nogil=True, error_model="numpy", **options)(function)
    dispatcher._cache = _Cache(function)  # type: ignore[no-untyped-call]
    return cast(Callable[P, T], dispatcher)
