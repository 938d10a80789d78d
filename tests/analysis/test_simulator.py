"""The simulator on hand-made models: against real Laravel, and against itself."""

import contextlib
import random

import pytest

from auditor.analysis.counters import Counters, QuotaVerdict
from auditor.analysis.rates import Rate
from auditor.analysis.simulator import SimulatedClient, Simulator
from auditor.model.application import Application, Layout, Store
from auditor.model.keys import KeyPart, Limit, Part
from auditor.model.limiters import Answer, Limiter
from auditor.model.proxies import Proxies
from auditor.model.release import Release
from auditor.model.routes import Route, Throttle
from auditor.source.span import Span
from tests.judge import App, Request, laravel_version, need, redis
from tests.support.replay import runs

AT = Span("routes/web.php", 0, 0)
ADDRESS, USER = (KeyPart(Part.ADDRESS),), (KeyPart(Part.USER),)
# The PHP that keys a limit, then the key for a guest and the key for a user.
KEYS = [
    ("", (), ()),
    ("->by($r->ip())", ADDRESS, ADDRESS),
    ("->by($r->ip())", ADDRESS, ADDRESS),
    ("->by('x'.$r->ip())", (KeyPart(Part.CONSTANT, "x"), *ADDRESS), (KeyPart(Part.CONSTANT, "x"), *ADDRESS)),
    ("->by($r->user()?->id ?: $r->ip())", ADDRESS, USER),
]
ODD_PARAMETERS = [
    "3",
    "2|4,1",
    "0,1",
    "-1,2",
    "3.2",
    " 3, 2",
    "2,0",
    "4,0.5",
    "3,1m",
    "3,",
    "3:2",
    "nope",
    "a,1",
    "1e1,1",
]


def model(version, routes, limiters=None):
    number = tuple(map(int, version.split(".")))
    release = Release(number, number, version)
    return Application("", release, Layout.KERNEL, {}, tuple(routes), limiters or {}, Proxies(()), Store("file", AT))


def throttle(parameters, redis=False):
    return Throttle("ThrottleRequestsWithRedis" if redis else "ThrottleRequests", parameters, AT, redis=redis)


def route(uri, *throttles, domain=None):
    return Route(("GET", "HEAD"), domain, uri, None, AT, throttles=throttles)


def generate(seed, version, with_redis=False):
    """The model of a random app, the PHP of its limiters and the PHP of its routes."""
    chance = random.Random(seed)
    limiters, boot = {}, ""
    for name in "ab":
        limits = [(chance.randint(1, 8), chance.choice([1, 1, 2, 60]), *chance.choice(KEYS)) for _ in range(3)]
        limits = limits[: chance.randint(1, 3)]
        guest, user = (
            Answer((tuple(Limit(count, minutes * 60, keys[kind], AT) for count, minutes, _, *keys in limits),))
            for kind in (0, 1)
        )
        limiters[name] = Limiter(name, AT, guest, user)
        php = ", ".join(f"Limit::perMinutes({minutes}, {count}){by}" for count, minutes, by, *_ in limits)
        boot += f"RateLimiter::for('{name}', fn ($r) => [{php}]);\n"

    def parameters():
        plain = f"{chance.randint(1, 12)},{chance.choice([1, 1, 2, 60])}{chance.choice(['', '', ',p', ',q'])}"
        return chance.choices([plain, chance.choice("ab"), chance.choice(ODD_PARAMETERS)], [6, 3, 1])[0]

    routes, source = [], ""
    for number in range(5):
        stack = dict.fromkeys((parameters(), with_redis and chance.random() < 0.7) for _ in range(chance.randint(1, 3)))
        stack = sorted(stack, key=lambda each: each[1])  # Laravel's priority list puts the Redis class last
        domain = chance.choice([None, None, None, "app.test"])
        routes.append(route(f"r{number}", *(throttle(*each) for each in stack), domain=domain))
        names = ", ".join(f"'throttle{'.redis' if in_redis else ''}:{text}'" for text, in_redis in stack)
        start = f"Route::domain('{domain}')->" if domain else "Route::"
        source += f"{start}get('/r{number}', fn () => 'ok')->middleware([{names}]);\n"
    return model(version, routes, limiters), boot, source


def traffic(seed, app, waits):
    """(route, client, count, second) for each burst."""
    chance, now = random.Random(seed), 0
    for _ in range(25):
        now += chance.choice(waits)
        client = SimulatedClient(chance.choice([1, 1, 1, 2]), signed_in=chance.random() < 0.3)
        yield chance.choice(app.routes), client, chance.randint(1, 6), now


def user_of(client):
    """A model gives null for an attribute that it lacks; the judge's user must be told to."""
    return {"id": client.number} | dict.fromkeys(["3:2", "nope", "a"]) if client.signed_in else None


@pytest.mark.parametrize(("seed", "with_redis"), [(seed, seed % 3 == 0) for seed in range(9)])
def test_real_laravel_answers_generated_traffic_as_predicted(tmp_path, seed, with_redis):
    need("laravel", *(["ext-redis"] if with_redis else []))
    app, boot, source = generate(seed, laravel_version(), with_redis)
    # Redis keeps real time, so there the clock stands still and Retry-After is not compared.
    bursts = list(traffic(seed, app, [0] if with_redis else [0, 0, 0, 0, 1, 29, 30, 60, 3600]))
    requests = [
        Request(f"/{each.uri}", peer=f"198.51.100.{client.number}", user=user_of(client), at=at)
        for each, client, count, at in bursts
        for _ in range(count)
    ]
    with redis() if with_redis else contextlib.nullcontext() as server:
        dotenv = {"REDIS_PORT": server.port} if server else {}
        replies = iter(App(tmp_path, source, boot=boot, dotenv=dotenv).send(requests))

    counters, simulator = Counters(app), Simulator(app.release)
    for each, client, count, simulator.now in bursts:
        burst = simulator.send(counters.throttles(each, client.signed_in), client, count)
        real = [next(replies) for _ in range(count)]
        expected = {"x-ratelimit-limit": burst.last.limit, "x-ratelimit-remaining": burst.last.remaining}
        if not with_redis:
            expected["retry-after"] = burst.last.retry_after
        headers = {name: int(real[-1].headers[name]) if name in real[-1].headers else None for name in expected}
        assert (runs(reply.status for reply in real), headers) == (burst.statuses, expected), (each, client, boot)


@pytest.mark.parametrize("version", ["5.4.36", "8.83.29", "11.30.0", "12.53.0", "13.26.1"])
@pytest.mark.parametrize("driver", ["file", "array", "null"])
def test_a_burst_is_the_same_as_its_requests_one_by_one(version, driver):
    for seed in range(15):
        app = generate(seed, version, with_redis=seed % 2)[0]
        counters, at_once, singly = Counters(app), Simulator(app.release, driver), Simulator(app.release, driver)
        for each, client, count, at_once.now in traffic(seed, app, [0, 0, 0, 30, 60]):
            singly.now = at_once.now
            throttles = counters.throttles(each, client.signed_in)
            responses = [singly.send(throttles, client, 1).last for _ in range(count * 3)]
            burst = at_once.send(throttles, client, count * 3)

            assert (burst.statuses, burst.last) == (runs(response.status for response in responses), responses[-1])


def test_huge_limits_are_not_counted_one_by_one():
    app = model("12.67.0", [route("a", throttle("1000000000000,1"), throttle("900000000000,1"))])

    [guests] = Counters(app).quotas(app.routes[0])

    assert (guests.verdict, guests.real) == (QuotaVerdict.LIMITED, Rate(450_000_000_000, 60))


def test_a_part_that_changes_with_each_request_is_never_limited():
    app = model("12.67.0", [route("a", throttle("3,1"))])
    throttles = Counters(app).throttles(app.routes[0], signed_in=False)

    assert Simulator(app.release).send(throttles, SimulatedClient(changing=(Part.ADDRESS,)), 10**9).statuses == (
        (200, 10**9),
    )


def test_before_5_5_a_refusal_starts_a_lockout():
    app = model("5.4.36", [route("a", throttle("2,1"))])
    throttles, simulator = Counters(app).throttles(app.routes[0], signed_in=False), Simulator(app.release)
    statuses = []
    for simulator.now in (0, 0, 50, 70, 110):
        statuses.append(simulator.send(throttles, SimulatedClient(), 1).last.status)

    assert statuses == [200, 200, 429, 429, 200]
