"""What the benchmarks of `serve` share."""

import subprocess
import sys
from contextlib import contextmanager

from harness import environment_of


@contextmanager
def serving(*arguments, python=sys.executable):
    """Run `linkwright serve` on a free loopback port, and yield its process and its address."""
    command = [python, "-m", "linkwright", "serve", *map(str, arguments), "--port", "0"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=environment_of(python)
    ) as server:
        try:
            address = server.stdout.readline().strip().rstrip("/")
            yield server, address or sys.exit("error: the server did not start")
        finally:
            server.terminate()
