"""A Ray cluster that can reach nothing outside.

`isolated` runs a command in new network and process namespaces. The first has loopback alone, and
the second ends every process of the cluster when the command ends.
"""

import fcntl
import os
import secrets
import socket
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

_PORT = 6379
ADDRESS = f"127.0.0.1:{_PORT}"

_UNSHARE = ["unshare", "--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child"]
_NO_CONTACT = {
    # Otherwise a node finds its own address by opening a socket towards a public DNS server.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    # Ray still reports once that the statistics are off. With no URL, that opens no socket.
    "RAY_USAGE_STATS_REPORT_URL": "off",
}
# Without it, Ray 2.52 warns of a default that is to change.
_NO_WARNING = {"RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO": "0"}
_SIOCSIFFLAGS, _IFF_UP = 0x8914, 1


def obstacle():
    """Why the namespaces cannot be made here, or None."""
    try:
        tried = subprocess.run([*_UNSHARE, sys.executable, __file__, "true"], capture_output=True)
    except OSError as error:
        return str(error)
    return f"exit {tried.returncode}, {tried.stderr.decode().strip()}" if tried.returncode else None


def isolated(*arguments, **options):
    """Run Python with these arguments in the namespaces. Options go to `subprocess.run`."""
    # Not pytest's folder: the paths of Ray's sockets must stay under 108 bytes.
    with tempfile.TemporaryDirectory(prefix="ray", dir="/tmp") as home:
        # Without this file, the head asks the cloud metadata addresses where it runs.
        Path(home, "ray_bootstrap_config.yaml").write_text("max_workers: 0\n")
        # Ray wants a token that the nodes and their callers share.
        token = Path(home, ".ray", "auth_token")
        token.parent.mkdir(0o700)
        token.touch(0o600)
        token.write_text(secrets.token_hex(32))
        env = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("RAY_", "OTEL_")) and not name.lower().endswith("_proxy")
        }
        env |= {
            **_NO_CONTACT,
            **_NO_WARNING,
            "HOME": home,
            "RAY_TMPDIR": home,
            "OMP_NUM_THREADS": "1",
        }
        env["RAY_AUTH_MODE"] = "token"
        command = [*_UNSHARE, sys.executable, __file__, sys.executable, *arguments]
        return subprocess.run(command, env=env, **options)


def is_isolated():
    return _NO_CONTACT.items() <= os.environ.items() and _only_loopback()


def start(nodes):
    """Start nodes with one CPU each. The head has a logical GPU, and the rest ``SECOND_NODE``."""
    # From another process, so that the caller is an ordinary client.
    script = f"import ray_cluster; ray_cluster._start({nodes})"
    subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parent, check=True)


def _start(nodes):
    if not is_isolated():
        raise RuntimeError("Ray may start only under ray_cluster.isolated")
    # `ray start` joins no second node while address detection is off.
    from ray.cluster_utils import Cluster

    cluster = Cluster(shutdown_at_exit=False)
    # A node that looks for TPUs and finds one asks Google's metadata server about it.
    node = {"num_cpus": 1, "resources": {"TPU": 0}}
    # Notice a dead node sooner than Ray does by default.
    checks = {"health_check_period_ms": 500, "health_check_initial_delay_ms": 0}
    head = {"gcs_server_port": _PORT, "include_dashboard": False, "_system_config": checks}
    cluster.add_node(**node, **head, num_gpus=1)
    os.environ["SECOND_NODE"] = "1"
    for _ in range(1, nodes):
        cluster.add_node(**node)


def _only_loopback():
    return [name for _, name in socket.if_nameindex()] == ["lo"]


if __name__ == "__main__":
    with socket.socket() as control:
        fcntl.ioctl(control, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))
    if not _only_loopback():
        sys.exit("the new network namespace has more than loopback")
    sys.exit(subprocess.call(sys.argv[1:]))
