"""A real Ray cluster on loopback that contacts no other host, for the benchmark and the tests."""

import os
import secrets
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from unittest import mock

# Every process that joins needs these before it imports Ray.
ENVIRONMENT = {
    # Without this Ray replaces 127.0.0.1 by the address that routes to a public DNS server.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_worker_niceness": "0",  # or anything else on the machine starves the workers
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": os.environ.get("RAY_AUTH_TOKEN") or secrets.token_hex(32),
}


class Nodes:
    """The cluster's process. Each node has one CPU."""

    def __init__(self, process):
        self._process, self.pid = process, process.pid
        self.address = self._answer()

    def add(self):
        """Start another node, and wait until the cluster knows which are alive."""
        self._answer("add")

    def kill(self):
        """Kill the newest node and its workers, with no notice."""
        self._answer("kill")

    def _answer(self, order=None):
        if order:
            print(order, file=self._process.stdin, flush=True)
        for line in self._process.stdout:
            if line.startswith("ready "):
                return line.split()[1]
        raise RuntimeError("the Ray cluster has stopped")


@contextmanager
def local_cluster(object_mib=500):
    """Yield `Nodes` with only a head. Afterwards its processes, and no others, are stopped."""
    with (
        mock.patch.dict(os.environ, ENVIRONMENT),
        # A short path, since it will hold sockets.
        tempfile.TemporaryDirectory(prefix="ray", dir="/tmp", ignore_cleanup_errors=True) as folder,
        subprocess.Popen(
            [sys.executable, __file__, str(object_mib)],
            env={**os.environ, "RAY_TMPDIR": folder},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as process,
    ):
        yield Nodes(process)


def _serve(object_mib):
    from ray._private.node import Node
    from ray.cluster_utils import Cluster

    node = {"node_ip_address": "127.0.0.1", "num_cpus": 1, "object_store_memory": object_mib << 20}
    cluster, added = Cluster(), []
    try:
        # Even with the dashboard and usage statistics off, the dashboard's process would start
        # and ask cloud metadata addresses which provider this is.
        with mock.patch.object(Node, "start_api_server"):
            cluster.add_node(**node, include_dashboard=False, no_monitor=True)
        print("ready", cluster.address, flush=True)
        for order in sys.stdin:
            if order.strip() == "add":
                added.append(cluster.add_node(**node))
                cluster.wait_for_nodes(timeout=120)  # one that was killed counts for a while
            else:
                cluster.remove_node(added.pop(), allow_graceful=False)
            print("ready", cluster.address, flush=True)
    finally:
        cluster.shutdown()


if __name__ == "__main__":
    _serve(int(sys.argv[1]))
