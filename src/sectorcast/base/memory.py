"""Handing freed memory back to the system."""

import ctypes
import platform

import pyarrow as pa


def release_unused() -> None:
    """Arrow's allocator and glibc's each keep hundreds of megabytes, which the other cannot use."""
    pa.default_memory_pool().release_unused()
    if platform.system() == "Linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
