"""Workers on a Dask cluster. Dask does the scheduling, and repeats the tasks of a lost worker."""

import logging
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from cornersmith.runtime.batches.workers import Workers

_CONNECT_SECONDS = 10


class _Cluster(Workers):
    def __init__(self, client: Any) -> None:
        # A cluster that grows on demand may have no workers until it is given tasks.
        super().__init__(client.get_executor(pure=False), sum(client.nthreads().values()) or None)
        self._client = client

    def _shared(self, value: object) -> Any:
        """Send it once. Unlike scattered data, a task's result is made again if it is lost."""
        return self._client.submit(_itself, value, pure=False)

    def _check(self, shared: Any) -> None:
        """Dask never settles a task that is being sent or fetched as the scheduler is lost."""
        if self._client.status != "running" or shared.cancelled():
            raise CancelledError


def _itself(value: object) -> object:
    return value


@contextmanager
def _without_logs() -> Iterator[None]:
    """Dask's client logs a traceback as it tries to reach a lost scheduler again."""
    before = logging.root.manager.disable
    logging.disable(logging.ERROR)
    try:
        yield
    finally:
        logging.disable(before)


@contextmanager
def cluster(address: str) -> Iterator[Workers]:
    """Connect to the Dask scheduler at `address`. Its failures are raised as OSError."""
    try:
        import distributed
    except ImportError as error:
        raise ValueError(
            f"a scheduler needs Dask ({error}): "
            "install Cornersmith's `cluster` extra, with pip install '.[cluster]' in its folder"
        ) from error
    if not address.strip():
        raise ValueError("the scheduler's address is empty")  # Dask would start a cluster
    connect: Any = distributed.Client
    try:
        client = connect(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise OSError(f"cannot reach a Dask scheduler at {address}: {error}") from error
    with _without_logs(), client:
        try:
            yield _Cluster(client)
        except distributed.KilledWorker as error:
            raise OSError(f"one task ended several workers of {address}; see their logs") from error
        except CancelledError as error:
            raise OSError(f"the scheduler at {address} was lost, or cancelled the work") from error
