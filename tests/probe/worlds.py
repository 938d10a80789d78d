"""Correct limiters in unsteady surroundings, drawn at random and probed in this process on a stopped clock."""

import math
import random
import time
from contextlib import closing
from typing import NamedTuple

import httpx

from auditor.probe.client import Caps, Client
from auditor.probe.result import Verdict
from auditor.probe.run import run_probe
from auditor.probe.target import Target
from tests.probe.stand_ins import Asked, Limiter

ROUTE, OTHER = (Target(httpx.URL(f"http://127.0.0.1/{path}")) for path in "ab")


class World(NamedTuple):
    limit: int
    seconds: int
    rolling: bool
    forgeable: bool
    shared: bool
    nodes: int
    strays: float  # requests a second from others, on the plain requests' counter
    latency: float
    earlier: int  # requests that came within a window's length before the probe

    @classmethod
    def draw(cls, chance, **given):
        limit = chance.choice([5, 10, 20, 60])
        seconds = chance.choice([1, 2, 3, 5, 60])
        switches = (chance.random() < 0.5 for _ in range(3))
        latency = chance.choice([0.01, 0.05, 0.3])
        earlier = chance.choice([0, chance.randrange(limit // 2)])
        return cls(limit, seconds, *switches, 1, 0, latency, earlier)._replace(**given)

    @property
    def false_verdicts(self):
        """With several nodes more than the limit passes, yet one run may well stay on one of them."""
        return {
            Verdict.HOLDS if self.forgeable else Verdict.BYPASSABLE,
            Verdict.FRESH_BUCKET,
            Verdict.SEPARATE if self.shared else Verdict.SHARED,
            Verdict.FIXED if self.rolling else Verdict.ROLLING,
            *([Verdict.OFF] if self.nodes == 1 else []),
        }


class Servers:
    def __init__(self, world, chance):
        self.world, self.chance = world, chance
        self.nodes = [
            Limiter(world.limit, world.seconds, rolling=world.rolling, key=self.key) for _ in range(world.nodes)
        ]
        moments = sorted(chance.uniform(0, world.seconds) for _ in range(world.earlier))
        for before, after in zip([0, *moments], [*moments, world.seconds], strict=True):
            time.sleep(after - before)
            if after < world.seconds:
                self.hit(Asked("GET", "/a", {}))
        self.next_stray = time.monotonic() + (chance.expovariate(world.strays) if world.strays else math.inf)

    def key(self, asked):
        return self.world.shared or asked.path, self.world.forgeable and asked.headers.get("X-Forwarded-For")

    def hit(self, asked):
        return self.chance.choice(self.nodes)(asked)

    def handle_request(self, request):
        time.sleep(self.world.latency * self.chance.uniform(0.3, 0.7))
        while self.next_stray <= time.monotonic():
            stray = Asked("GET", self.chance.choice(["/a", "/b"]), {})
            self.chance.choice(self.nodes)(stray, now=self.next_stray)
            self.next_stray += self.chance.expovariate(self.world.strays)
        status, headers = self.hit(Asked(request.method, request.url.path, request.headers))
        time.sleep(self.world.latency * self.chance.uniform(0.3, 0.7))
        return httpx.Response(status, headers={name: str(value) for name, value in headers.items()})


def probe_world(monkeypatch, seed, **given):
    """Needs the `clock` fixture."""
    chance = random.Random(seed)
    world = World.draw(chance, **given)
    monkeypatch.setattr("auditor.probe.client._tls_context", lambda ca_file: False)
    monkeypatch.setattr("secrets.randbelow", chance.randrange)
    monkeypatch.setattr(httpx, "HTTPTransport", lambda verify: httpx.MockTransport(servers.handle_request))
    servers = Servers(world, chance)
    with closing(Client(httpx.Headers(), 10)) as client:
        other = OTHER if chance.random() < 0.5 else None
        return world, run_probe(client, ROUTE, other, Caps(300, 120), lambda progress: None)
