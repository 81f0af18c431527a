"""Listening: bind, say where, and serve until interrupted."""

import signal
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import uvicorn
from starlette.types import ASGIApp

from linkwright.core.errors import LinkwrightError


def run(app: ASGIApp, host: str, port: int, *, path: str = "/") -> None:
    """Serve `app`, once its address is on stdout, and return when told to stop.

    Args:
        port: 0 picks a free one.
        path: What follows the port in the printed address.
    """
    # No access log: an address may hold the token.
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", access_log=False, ws="none"))
    with _listen(host, port) as listener, _stopping(server):
        name = f"[{host}]" if ":" in host else host
        print(f"http://{name}:{listener.getsockname()[1]}{path}", flush=True)
        server.run([listener])


@contextmanager
def _stopping(server: uvicorn.Server) -> Iterator[None]:
    """Let Ctrl-C, `kill` and a closed terminal stop the server, but not the process."""
    with ExitStack() as stack:
        for number in signal.Signals:
            stops = number.name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
            if stops and signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
                before = signal.signal(number, lambda *_: setattr(server, "should_exit", True))
                stack.callback(signal.signal, number, before)
        yield


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except (OSError, OverflowError) as error:
        cause = str(getattr(error, "strerror", error)).split(" (while")[0]
        raise LinkwrightError(f"cannot listen on {host}, port {port}: {cause}") from error
    # Connections inherit this. Without it a reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
