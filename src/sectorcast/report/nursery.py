"""A process that loads the libraries once, and then forks a kernel for each chapter of a report."""

import atexit
import gc
import os
import pkgutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import Self

from sectorcast.forecast import backend
from sectorcast.report import watching

CAN_FORK = sys.platform == "linux"  # elsewhere the system's own libraries do not survive it
# What to load, and then call, if so many of the notebooks have the words. Otherwise a kernel loads it for itself.
SHARED = (
    (0, b"", "ipykernel.kernelapp"),
    (2, b"open_study", "sectorcast.report.show"),
    (2, b"sc.plot.", "sectorcast.plot.geography:load"),
    (2, b"claims", "sectorcast.papers.claims"),
    (2, b"sc.backtest", "sectorcast.forecast.interface"),
)
VIEWER = "sectorcast.plot.viewer.charts:charts"  # all of a brief report waits for the chapter that has it
GC_THRESHOLD = 100_000
# On long data, glibc would otherwise hold on to half a gigabyte of freed arrays in each kernel.
ALLOCATOR = {"MALLOC_MMAP_THRESHOLD_": str(2**22), "MALLOC_TRIM_THRESHOLD_": str(2**25), "MALLOC_ARENA_MAX": "2"}
NOTEBOOK_COLUMNS = 20  # what pandas chooses if it is imported in a kernel


class Nursery:
    """It starts when it is first needed. It ends with its owner, and its kernels end with it."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.RLock()
        self.made_ns = time.time_ns()  # no module was loaded before this

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()
            self._line.close()

    def start(self, notebooks: Iterable[Path] = (), brief: bool = False) -> None:
        """With what these notebooks share."""
        with self._lock:
            if self._process or not CAN_FORK:
                return
            texts = [path.read_bytes() for path in notebooks]
            shared = [name for least, words, name in SHARED if sum(words in text for text in texts) >= least]
            shared += [VIEWER] * (brief and any(b"show_viewer" in text for text in texts))
            self._line, theirs = Pipe()
            code = f"import sys; del sys.path[0]; import {__name__} as it; it.serve({theirs.fileno()}, {shared})"
            # Matplotlib reads its variable when it is imported, and a kernel would have set it by then.
            variables = {"MPLBACKEND": "module://matplotlib_inline.backend_inline", **ALLOCATOR, **os.environ}
            with theirs:
                self._process = subprocess.Popen(
                    [sys.executable, "-c", code],
                    stdin=subprocess.DEVNULL,
                    env=variables | {backend.VARIABLE: backend.BACKEND},
                    pass_fds=[theirs.fileno()],
                    start_new_session=True,
                )

    def fork(self, arguments: list[str], variables: dict[str, str]) -> ForkedKernel:
        with self._lock:
            self.start()
            try:
                self._line.send((arguments, variables))
                return ForkedKernel(self._line.recv(), self)
            except EOFError, OSError:
                raise RuntimeError("the process that starts kernels has ended") from None

    def is_alive(self) -> bool:
        return bool(self._process and self._process.poll() is None)


class ForkedKernel:
    """As much of `Popen` as Jupyter uses."""

    stdin = stdout = stderr = None

    def __init__(self, pid: int, nursery: Nursery) -> None:
        self.pid, self._nursery = pid, nursery

    def poll(self) -> int | None:
        try:
            os.kill(self.pid, 0)
        except ProcessLookupError:
            return 0
        return None if self._nursery.is_alive() else 1

    wait = poll  # Jupyter waits only once a poll has shown the end

    def send_signal(self, number: int) -> None:
        with suppress(ProcessLookupError):
            os.kill(self.pid, number)


def serve(descriptor: int, shared: list[str]) -> None:
    """Nothing here may leave a thread running, or start JAX."""
    gc.disable()  # imports make many objects and no garbage
    watching.watch()
    for name in shared:
        if callable(found := pkgutil.resolve_name(name)):
            found()
    gc.freeze()
    line, own_pid = Connection(descriptor), os.getpid()
    signal.signal(signal.SIGCHLD, _reap)
    while True:
        try:
            arguments, variables = line.recv()
        except EOFError:
            return
        if not (pid := os.fork()):
            line.close()
            os.environ.update(variables)
            return _be_a_kernel([*arguments, f"--IPKernelApp.parent_handle={own_pid}"])
        line.send(pid)


def _reap(*_: object) -> None:
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _be_a_kernel(arguments: list[str]) -> None:
    from ipykernel.kernelapp import launch_new_instance

    os.setsid()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    if random := sys.modules.get("numpy.random"):
        random.seed()
    if pandas := sys.modules.get("pandas"):
        pandas.set_option("display.max_columns", NOTEBOOK_COLUMNS)
    gc.set_threshold(GC_THRESHOLD)
    gc.enable()
    atexit.register(gc.freeze)  # or leaving takes a full collection
    launch_new_instance(argv=arguments)
