"""The time that the generated limiter adds to a request, beside ThrottleRequestsWithRedis.

Run it from the repository's root: python -m benchmarks.backpressure
"""

import itertools
import json
import os
import platform
import statistics
import tempfile
from pathlib import Path

import click
import httpx

from tests.judge import laravel_version, redis, run_php
from tests.scaffold.installed import CLIENTS, install, log, redis_cli

# Each client comes back often enough to fill part of its window, and never enough to be refused.
LIMIT = 1000
REQUESTS_PER_CLIENT = 50
WARM_UP = 50
CONTENDERS = {
    "none": [],
    "ThrottleRequestsWithRedis": [f"throttle.redis:{LIMIT},1"],
    "Backpressure": ["backpressure:api"],
}
ROUTES = "".join(
    rf"Route::get('/{name}', fn () => 'ok')->middleware([App\Stopwatch::class, ...{middleware}]);"
    for name, middleware in CONTENDERS.items()
)
STOPWATCH = r"""<?php
namespace App;

class Stopwatch
{
    public function handle($request, $next)
    {
        $start = hrtime(true);
        $response = $next($request);
        $elapsed = hrtime(true) - $start;
        $limited = $response->headers->has('X-RateLimit-Limit');

        return $response->setContent(json_encode([$response->getStatusCode(), $limited, $elapsed / 1e6]));
    }
}
"""
WORKER = r"""
    $kernel = $app->make(Illuminate\Contracts\Http\Kernel::class);
    foreach (json_decode(file_get_contents('schedule.json')) as [$name, $user]) {
        $app['auth']->setUser(new Illuminate\Auth\GenericUser(['id' => $user]));
        echo $kernel->handle(Illuminate\Http\Request::create("/$name"))->getContent(), "\n";
    }
"""


def schedule(rounds):
    """(contender, user) for each request. The contenders take turns in every order, so they meet the same noise."""
    orders = itertools.cycle(itertools.permutations(CONTENDERS))
    return [(name, 1 + turn // REQUESTS_PER_CLIENT) for turn in range(WARM_UP + rounds) for name in next(orders)]


def in_fresh_processes(app, requests):
    """As under PHP-FPM: every request loads its classes from OPcache and connects to Redis."""
    with app.serve() as php, httpx.Client(trust_env=False) as http:
        return [http.get(f"{php.url}/{name}", headers={"X-Judge-User": str(user)}).json() for name, user in requests]


def in_one_worker(app, requests):
    """As under Octane: classes and the connection stay."""
    app.write("schedule.json", json.dumps(requests))
    return [json.loads(line) for line in app.run(WORKER).splitlines()]


def overheads(requests, readings):
    """Each limiter's median and 99th percentile in ms, less the median of the route with none."""
    times = {name: [] for name in CONTENDERS}
    for (name, _), (status, limited, milliseconds) in zip(requests, readings, strict=True):
        if status != 200 or limited != bool(CONTENDERS[name]):
            raise click.ClickException(f"{name} answered {status} {'with' if limited else 'without'} limit headers")
        times[name].append(milliseconds)
    bare = statistics.median(times.pop("none")[WARM_UP:])
    percentiles = {name: statistics.quantiles(values[WARM_UP:], n=100) for name, values in times.items()}
    return [(cuts[49] - bare, cuts[98] - bare) for cuts in percentiles.values()]


@click.command(help=__doc__)
@click.option("--rounds", default=2000, show_default=True, help="Requests for each limiter in each row.")
def main(rounds):
    requests = schedule(rounds)
    click.echo(f"Laravel {laravel_version()}, PHP {run_php('<?php echo PHP_VERSION;')}, {platform.machine()}")
    click.echo("Added ms: median (99th percentile)\n")
    click.echo("| Process | Client | ThrottleRequestsWithRedis | Backpressure | Ratio |\n|---|---|---|---|---|")
    modes = {"fresh": in_fresh_processes, "long-lived": in_one_worker}
    with redis() as server:
        for mode, client in itertools.product(modes, CLIENTS):
            redis_cli(server, "flushall")
            with tempfile.TemporaryDirectory() as folder:
                files = {"app/Stopwatch.php": STOPWATCH}
                app = install(Path(folder), [server], client, ROUTES, policy={"limit": LIMIT}, files=files)
                _age(app.root)
                theirs, ours = overheads(requests, modes[mode](app, requests))
                if errors := log(app):
                    raise click.ClickException(errors.partition("\n")[0])
            cells = (f"{median:.3f} ({tail:.2f})" for median, tail in (theirs, ours))
            click.echo(f"| {mode} | {client} | {' | '.join(cells)} | {ours[0] / theirs[0]:.2f} |")


def _age(root):
    """OPcache passes over a file that is less than two seconds old."""
    for path in root.rglob("*.php"):
        os.utime(path, (1, 1))


if __name__ == "__main__":
    main()
