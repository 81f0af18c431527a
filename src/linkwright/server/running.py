"""Listening: bind, say where, and serve until interrupted."""

import gc
import signal
import socket
import sys
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from html import escape
from pathlib import Path

import uvicorn
from starlette.types import ASGIApp
from threadpoolctl import threadpool_limits

from linkwright.core.errors import LinkwrightError
from linkwright.core.system.files import atomic_file

_SWITCH_SECONDS = 0.001


def run(app: ASGIApp, host: str, port: int, *, path: str = "/", opener: Path | None = None) -> None:
    """Serve `app`, once its address is on stdout, and return when told to stop.

    Args:
        port: 0 picks a free one.
        path: What follows the port in the printed address.
        opener: Open the address in a browser, through a file of this name.
    """
    # No access log: an address may hold the token.
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", access_log=False, ws="none"))
    with _listen(host, port) as listener, _stopping(server), _responsive():
        name = f"[{host}]" if ":" in host else host
        address = f"http://{name}:{listener.getsockname()[1]}{path}"
        print(address, flush=True)
        with nullcontext() if opener is None else _opening(address, opener):
            server.run([listener])


@contextmanager
def _responsive() -> Iterator[None]:
    """Keep a busy thread, or a search for garbage in the target, from holding up replies."""
    interval = sys.getswitchinterval()
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.freeze()
    try:
        # After each product BLAS's threads would spin, on the cores that requests need.
        with threadpool_limits(1, "blas"):
            yield
    finally:
        gc.unfreeze()
        sys.setswitchinterval(interval)


@contextmanager
def _opening(address: str, page: Path) -> Iterator[None]:
    """Send a browser on from a private file, since anyone can read a command line's token."""
    with atomic_file(page, private=True) as scratch:
        scratch.write_text(f'<meta http-equiv="refresh" content="0; url={escape(address)}">')
    # A browser that runs in the terminal does not return until it is closed.
    threading.Thread(target=webbrowser.open, args=[page.resolve().as_uri()], daemon=True).start()
    try:
        yield
    finally:
        page.unlink(missing_ok=True)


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
