"""How loops are compiled: so that the first run is short, since it waits for the compiler.

Compiled code allocates nothing, and so counts no references, which would slow both the compiler and the loops. Its
caller makes the arrays. NumPy's sorts, searches and reductions, and assignments to slices, take up to two seconds each
to compile, so they too belong to the caller. Each further mix of argument types is compiled again.
"""

from collections.abc import Callable
from typing import Any

import numba
from numba.extending import register_jitable

OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A loop that Python calls. It is kept on disk, and runs without Python's lock."""
    return numba.njit(cache=True, nogil=True, **OPTIONS)(function)


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """A part of a kernel. Called from Python, it is the plain function."""
    return register_jitable(forceinline=True, **OPTIONS)(function)
