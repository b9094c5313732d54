"""Reaching a Dask cluster, and giving work only to workers that have this very version of Precedent."""

import contextlib
import ipaddress
import pickle
from collections.abc import Callable, Iterator
from typing import Any

from ...cbr.errors import NOTICES, InputError
from . import identity

_CONNECT_SECONDS = 10


def _is_exposed(address: str) -> bool:
    from distributed.comm.addressing import get_address_host, parse_address

    if parse_address(address)[0] in ("tls", "wss", "inproc"):
        return False
    try:
        return not ipaddress.ip_address(get_address_host(address)).is_loopback
    except ValueError:
        return get_address_host(address) != "localhost"


def _connect(address: str) -> Any:
    """Dask's `Security` takes the certificates for a `tls://` address from Dask's own configuration."""
    try:
        from distributed import Client, Security
    except ImportError:
        raise InputError(
            '--cluster needs Dask; install this project with its extra, as in pip install ".[cluster]"'
        ) from None
    try:
        security = Security()
        if address.startswith("tls://") and not (security.tls_ca_file and security.tls_client_cert):
            raise ValueError("Dask's configuration lacks distributed.comm.tls.ca-file or client.cert")
        return Client(address, timeout=_CONNECT_SECONDS, security=security)
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"no Dask scheduler can be reached at {address}: {error}") from None


class Cluster:
    """A worker may join at any time, so each piece of work is sealed, and opened only by one of our version."""

    def __init__(self, client: Any) -> None:
        import cloudpickle

        cloudpickle.register_pickle_by_value(identity)
        self._client, self._version, self._dumps = client, identity.loaded_digest(), cloudpickle.dumps

    def sealed(self, work: Callable[[], Any]) -> Callable[..., tuple[str | None, Any]]:
        """A function that gives a worker's reason for refusing, or else the result."""
        version, parcel, loaded_digest = self._version, self._dumps(work), identity.loaded_digest

        # Being nested, this travels as code, and the worker needs nothing of ours to run it.
        def precedent_task(dask_worker: Any = None) -> tuple[str | None, Any]:
            from distributed import get_worker

            try:
                fault = None if loaded_digest() == version else "has another version of Precedent"
            except ImportError:
                fault = "has no Precedent"
            if fault:
                return f"the worker at {(dask_worker or get_worker()).address} {fault}", None
            return None, pickle.loads(parcel)()

        return precedent_task

    @staticmethod
    def opened(answer: tuple[str | None, Any]) -> Any:
        if answer[0]:
            raise InputError(f"{answer[0]}; install this version there and restart it, then run the same command")
        return answer[1]

    def everywhere(self, work: Callable[[], Any]) -> list[tuple[str | None, Any]]:
        return list(self._client.run(self.sealed(work)).values())


@contextlib.contextmanager
def open_cluster(address: str) -> Iterator[Cluster]:
    with _connect(address) as client:
        try:
            client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except OSError:
            raise InputError(f"the Dask scheduler at {address} has no worker") from None
        places = [client.scheduler_info()["address"], *client.nthreads()]
        if exposed := next(filter(_is_exposed, places), None):
            NOTICES.warning(f"anyone who can reach {exposed} can run code there; docs/comparing.md sets up TLS")
        cluster = Cluster(client)
        for answer in cluster.everywhere(bool):
            cluster.opened(answer)
        yield cluster
