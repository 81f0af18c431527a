"""Joining a running Ray cluster."""

import gc
import logging
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from linkwright.core.errors import LinkwrightError, import_extra

if TYPE_CHECKING:
    from linkwright.distributed.cluster import Cluster

_CONNECT_SECONDS = 10


@contextmanager
def connect(address: str, threads: int | None = None) -> Iterator["Cluster"]:
    """Yield the cluster at `HOST:PORT` or `auto`. A connection that the caller made is kept.

    Args:
        threads: For each worker; by default one.
    """
    if address != "auto":
        _require_listening(address)
    ray = import_extra("ray", "ray")
    from linkwright.distributed.cluster import Cluster

    with ExitStack() as stack:
        if not ray.is_initialized():
            # Ray tells of a lost worker on standard output, among the links, and has no public
            # switch for that.
            stack.callback(setattr, ray._private.worker, "_worker_logs_enabled", True)
            ray._private.worker._worker_logs_enabled = False
            stack.callback(ray.shutdown)
            try:
                ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
            except (OSError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
                cause = " ".join(str(error).split())
                raise LinkwrightError(f"cannot join Ray at {address}: {cause}") from error
        elif address not in ("auto", joined := ray.get_runtime_context().gcs_address):
            raise LinkwrightError(
                f"this process has joined Ray at {joined}; give that address, or auto"
            )
        # An abandoned iterator of Ray's reports to the cluster when it is collected.
        stack.callback(gc.collect)
        yield Cluster(threads or 1)


def _require_listening(address: str) -> None:
    """Fail at once, where Ray would try for minutes."""
    host, _, port = str(address).rpartition(":")
    if not host or "/" in host or not port.isdecimal() or int(port) > 65_535:
        raise LinkwrightError(f"--ray takes the head node's HOST:PORT, or auto, not {address!r}")
    try:
        socket.create_connection((host.strip("[]"), int(port)), _CONNECT_SECONDS).close()
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise LinkwrightError(f"cannot join Ray at {address}: {cause}") from error
