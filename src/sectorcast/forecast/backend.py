"""Keras fixes its backend when it is first imported, and the LSTM needs JAX."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from sectorcast.base.errors import SectorcastError
from sectorcast.io.datasets import cache_folder

VARIABLE, BACKEND = "KERAS_BACKEND", "jax"


@contextmanager
def keras_on_jax() -> Iterator[None]:
    """Inside, a first import of Keras takes JAX, and a first import of JAX keeps what it compiles in our cache.

    Processes that are started inside do the same. Afterwards the environment is as it was.
    """
    keeping = {
        "JAX_COMPILATION_CACHE_DIR": str(cache_folder() / "jax"),
        "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0",
    }
    added = {name: value for name, value in keeping.items() if name not in os.environ} | {VARIABLE: BACKEND}
    before = {name: os.environ[name] for name in added if name in os.environ}
    os.environ.update(added)
    try:
        yield
    finally:
        for name in added:
            del os.environ[name]
        os.environ.update(before)


def require_no_other_backend() -> None:
    """A process has one backend, so taking JAX would take it for the user's own Keras models too."""
    keras = sys.modules.get("keras")
    chosen = keras.backend.backend() if keras else os.environ.get(VARIABLE) or BACKEND
    if chosen != BACKEND:
        raise SectorcastError(
            f"The LSTM needs Keras on JAX, and this session has chosen {chosen}. Start Python with {VARIABLE}=jax, "
            "leave the LSTM out of the models, or use the sectorcast command, which has a process of its own."
        )
