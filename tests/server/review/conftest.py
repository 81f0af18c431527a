import shutil
import signal
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest
import uvicorn
from playwright.sync_api import expect

from linkwright.server.review.app import create_app

PATIENCE = 30_000


@pytest.fixture
def tables(root, tmp_path):
    return [shutil.copy(root / "examples/data" / n, tmp_path) for n in ("shop.csv", "supplier.csv")]


class Command:
    """`linkwright review` in a process of its own."""

    def __init__(self, arguments):
        program = [sys.executable, "-c", "from linkwright.cli import main; main()"]
        self.process = subprocess.Popen(
            [*program, "review", *map(str, arguments), "--no-browser"],
            stdout=subprocess.PIPE,
            text=True,
            # A test run in the background would pass on that it ignores Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.address = self.process.stdout.readline().strip()
        self.port = urlsplit(self.address).port

    def stop(self, how=signal.SIGKILL):
        self.process.send_signal(how)
        self.process.stdout.close()
        return self.process.wait(60)


@pytest.fixture
def start():
    started = []

    def run(*arguments, port=0):
        started.append(Command([*arguments, "--port", port]))
        return started[-1]

    yield run
    for command in started:
        command.stop()


@pytest.fixture
def serve():
    """Serve a review from a thread, which spares a test the start of a process."""
    with ExitStack() as stack:

        def run(review):
            stack.enter_context(review)
            listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            app = create_app(review, lambda: "nothing")
            server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none"))
            thread = threading.Thread(target=server.run, args=[[listener]])
            thread.start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            return f"http://127.0.0.1:{listener.getsockname()[1]}/?token={review.token}"

        yield run


@pytest.fixture
def visit(browser, serve):
    """Open a tab. The test fails if it asks another server, throws, or breaks its policy."""
    context, problems = browser.new_context(), []
    context.set_default_timeout(PATIENCE)
    expect.set_options(timeout=PATIENCE)

    def open_page(address):
        page, home = context.new_page(), address.partition("?")[0]
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda said: "Failed to load" in said.text or problems.append(said.text))
        page.on("request", lambda sent: sent.url.startswith(home) or problems.append(sent.url))
        page.goto(address)
        page.wait_for_selector("main[aria-busy=false]")
        return page

    yield open_page
    context.close()
    assert problems == []
