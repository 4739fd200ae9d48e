"""Decorators that compile kernels with numba, and a way to run one on all cores."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import ParamSpec, TypeVar

from storyline.arrays.numba_compat import compile_kernel

P = ParamSpec("P")
T = TypeVar("T")


def kernel(function: Callable[P, T]) -> Callable[P, T]:
    """Compiles a function with numba, cached on disk, to run without the GIL.

    numba's cache doesn't notice a change in another file, so a kernel calls only kernels of its own.
    """
    return compile_kernel(function)


def light_kernel(function: Callable[P, T]) -> Callable[P, T]:
    """Compiles a kernel that allocates nothing, and so needn't count references to its arrays."""
    return compile_kernel(function, allocates=False)


def on_all_cores(work: Callable[[int, int], T], count: int, *, step: int) -> list[T]:
    """Calls `work(start, stop)` over `range(count)` in pieces, and returns the results in order."""
    if count <= step:
        return [work(0, count)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(lambda start: work(start, min(start + step, count)), range(0, count, step)))
