"""Small servers on loopback that limit in ways in which Laravel does not, or that misbehave."""

import contextlib
import math
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Asked(NamedTuple):
    method: str
    path: str
    headers: object


@contextlib.contextmanager
def serving(answer, tls=None):
    """`answer(asked)` gives a status and headers, or pieces of raw bytes. The server has `url` and `asked`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(Asked(self.command, self.path, self.headers))
            reply = answer(server.asked[-1])
            if isinstance(reply, list):
                with contextlib.suppress(ConnectionError):
                    for piece in reply:
                        self.wfile.write(piece)
                        time.sleep(0.02)
                return
            self.send_response(reply[0])
            for name, value in {**reply[1], "Content-Length": 0}.items():
                self.send_header(name, str(value))
            with contextlib.suppress(ConnectionError):
                self.end_headers()

        do_POST = do_GET  # noqa: N815

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.asked = []
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        thread = threading.Thread(target=server.serve_forever, args=(0.005,))
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()


def left(remaining, limit=30, status=200, **more):
    headers = {name.replace("_", "-"): value for name, value in more.items()}
    return status, {"X-RateLimit-Limit": limit, "X-RateLimit-Remaining": remaining, **headers}


def in_turn(*answers):
    """Each request goes to the next of these, round and round."""
    turns = iter(range(10**6))
    return lambda asked: answers[next(turns) % len(answers)](asked)


def script(*remaining, limit=30):
    return in_turn(*(lambda asked, value=value: left(value, limit) for value in remaining))


class Limiter:
    """A fixed window, or a rolling one. `really` is how many pass, whatever the headers say."""

    def __init__(self, limit=30, seconds=60, *, rolling=False, key=None, used=0, really=None, retry_after="true"):
        self.limit, self.seconds, self.rolling, self.retry_after = limit, seconds, rolling, retry_after
        self.really = really or limit
        self.key = key or (lambda asked: None)
        self.hits = {None: [time.monotonic()] * used}

    def __call__(self, asked, now=None):
        now = now or time.monotonic()
        hits = self.hits.setdefault(self.key(asked), [])
        if hits and hits[0] + self.seconds <= now:
            hits[:] = [hit for hit in hits if self.rolling and hit + self.seconds > now]
        if len(hits) < self.really:
            hits.append(now)
            return left(max(0, self.limit - len(hits)), self.limit)
        wait = {"true": math.ceil(hits[0] + self.seconds - now), "constant": self.seconds}.get(self.retry_after)
        return left(0, self.limit, 429, **({"Retry_After": wait} if wait else {}))
