"""Servers on loopback. Each is a context manager that ends its whole process group."""

import contextlib
import os
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

from tests.judge.programs import child_environment, program

# With the client's own address, a proxy that appends to X-Forwarded-For would look bypassable.
PROXY_ADDRESS = "127.0.0.2"


class Server:
    def __init__(self, process, port):
        self.process = process
        self.port = port
        self.url = f"http://127.0.0.1:{port}"

    def stop(self):
        """Workers outlive their master, so the group is ended."""
        if self.process.returncode is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


@contextlib.contextmanager
def started(command_for, cwd=None, env=None):
    """Run `command_for(port, scratch_folder)` until it listens, on another port if a parallel test took that one."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for _ in range(3):
            port = free_port()
            with open(folder / "output", "wb") as output:
                process = subprocess.Popen(
                    command_for(port, folder),
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    cwd=cwd or folder,
                    env=child_environment(env),
                    start_new_session=True,
                )
            server = Server(process, port)
            try:
                if _comes_up(server):
                    yield server
                    return
            finally:
                server.stop()
        raise AssertionError(f"the server did not start:\n{(folder / 'output').read_text()}")


def nginx(upstream, forwarded_for="$proxy_add_x_forwarded_for", directives="", address=PROXY_ADDRESS):
    """A reverse proxy that appends the client. `"$remote_addr"` replaces the header, and None passes it on."""
    header = f"proxy_set_header X-Forwarded-For {forwarded_for};" if forwarded_for else ""
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")

    def command(port, folder):
        (folder / "nginx.conf").write_text(f"""
            daemon off;
            master_process off;
            pid nginx.pid;
            events {{}}
            http {{
                access_log off;
                {" ".join(f"{kind}_temp_path {kind};" for kind in kinds)}
                server {{
                    listen 127.0.0.1:{port};
                    location / {{
                        proxy_pass {upstream.url};
                        proxy_bind {address};
                        proxy_set_header Host $http_host;
                        {header}
                        {directives}
                    }}
                }}
            }}
        """)
        return [program("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"]

    return started(command)


def redis(*options):
    return started(lambda port, _: _redis_command(port, *options))


@contextlib.contextmanager
def redis_cluster(size=3):
    """The nodes of a cluster that is ready for use."""

    def command(port, _):
        return _redis_command(port, "--cluster-enabled", "yes", "--cluster-port", str(free_port()))

    with contextlib.ExitStack() as stack:
        nodes = [stack.enter_context(started(command)) for _ in range(size)]
        _redis_cli("--cluster", "create", *(f"127.0.0.1:{node.port}" for node in nodes), "--cluster-yes")
        assert _wait_until(lambda: all("state:ok" in _redis_cli("-p", str(n.port), "cluster", "info") for n in nodes))
        yield nodes


def _redis_command(port, *options):
    return [program("redis-server"), "--bind", "127.0.0.1", "--port", str(port), "--save", "", *options]


def _redis_cli(*arguments):
    done = subprocess.run([program("redis-cli"), *arguments], capture_output=True, text=True, check=True, timeout=60)
    return done.stdout


def _comes_up(server):
    settled = _wait_until(lambda: server.process.poll() is not None or _listens(server.port))
    return settled and server.process.poll() is None


def _listens(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def _wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True
