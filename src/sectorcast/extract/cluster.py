"""Tasks on a Dask cluster."""

import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from sectorcast.base.errors import SectorcastError
from sectorcast.extract.fingerprint import code_digest

CONNECT_S, WORKER_WAIT_S = 10, 60

OnWorkers = Callable[[Callable[..., Any], Iterable[tuple[Any, ...]]], Iterator[Any]]


@contextmanager
def cluster(scheduler: str) -> Iterator[OnWorkers]:
    """Yields a `starmap` that runs on the workers, with only a few more tasks under way than they have threads."""
    try:
        import distributed
    except ImportError:
        raise SectorcastError("A scheduler needs Dask. Install the extra: pip install '.[cluster]'") from None

    def on_workers(work: Callable[..., Any], tasks: Iterable[tuple[Any, ...]]) -> Iterator[Any]:
        waiting: deque[Any] = deque()
        try:
            for arguments in tasks:
                with warnings.catch_warnings():
                    warnings.filterwarnings("ignore", "Sending large graph")
                    waiting.append(client.submit(_with_code, code_digest(), work, *arguments, pure=False))
                while len(waiting) > sum(client.nthreads().values()):
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        except (distributed.KilledWorker, CancelledError, OSError) as error:
            raise SectorcastError(f"The cluster failed ({error}). Run the same command again to resume.") from error

    try:
        client = distributed.Client(scheduler, timeout=CONNECT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SectorcastError(f"No Dask scheduler answers at {scheduler}. Start one with `dask scheduler`.") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=WORKER_WAIT_S)
        except TimeoutError:
            raise SectorcastError(f"The cluster has no worker. Start one with `dask worker {scheduler}`.") from None
        yield on_workers


def _with_code(code: str, work: Callable[..., Any], *arguments: Any) -> Any:
    if code != code_digest():
        raise SectorcastError("A worker has another version of sectorcast. Install the same one on every machine.")
    return work(*arguments)
