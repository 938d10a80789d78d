"""The limit that a Lua script enforces, beside the number of requests that real Redis admits."""

import subprocess

import pytest

from tests.judge import redis
from tests.judge.programs import program
from tests.laravel.booting import Booted

MIDDLEWARE = r"""<?php
namespace App\Http\Middleware;
class Brake {
    public function handle($request, $next) {
        $script = <<<'LUA'
%s
LUA;
        if (! \Illuminate\Support\Facades\Redis::eval($script, 1, 'brake:'.$request->ip(), 5, 60)) {
            abort(429, '', ['Retry-After' => 60]);
        }
        return $next($request);
    }
}
"""
INCR = "local n = redis.call('INCR', KEYS[1]) if n == 1 then redis.call('EXPIRE', KEYS[1], ARGV[2]) end "
GET = "local n = tonumber(redis.call('GET', KEYS[1]) or 0) "
HIT = " redis.call('INCR', KEYS[1]) redis.call('EXPIRE', KEYS[1], ARGV[2]) return 1"
LOAD = "local load = math.min(1, math.max(0, redis.call('TTL', 'load')) / 30) "
KNOWN = [
    (INCR + "if n > tonumber(ARGV[1]) then return 0 end return 1", 5, None),
    (INCR + "if n >= tonumber(ARGV[1]) then return 0 else return 1 end", 4, None),
    (INCR + "return n <= ARGV[1] * 2 + 1", 11, None),
    (INCR + "local fits = 7 > n if fits then return 1 end return 0", 6, None),
    (GET + "if n >= tonumber(ARGV[1]) then return 0 end" + HIT, 5, None),
    (GET + "if n + 1 > tonumber(ARGV[1]) then return 0 end" + HIT, 5, None),
    (GET + "if (n > math.floor(ARGV[1] / 2)) then return 0 end" + HIT, 3, None),
    (LOAD + GET + "if n >= math.max(2, math.ceil(ARGV[1] * (1 - load))) then return 0 end" + HIT, 5, 2),
]
NOT_KNOWN = [
    INCR + "if n > tonumber(redis.call('HGET', 'plans', 'free')) then return 0 end return 1",
    INCR + "local most = 5 if redis.call('EXISTS', 'sale') == 1 then most = 50 end return n <= most",
    INCR + "if n > 3 then redis.call('PUBLISH', 'busy', n) end return redis.call('HGET', 'open', n)",
    INCR + "if n > 50 then return 0 elseif n > 5 then return 2 end return 1",
    INCR + "if n > 5 and redis.call('EXISTS', 'busy') == 1 then return 0 end return 1",
    GET + "if n >= 10 then return 0 end redis.call('INCRBY', KEYS[1], 2) return 1",
]


def limit_of(make_app, script):
    route = r"Route::get('/a', 'C@a')->middleware(App\Http\Middleware\Brake::class);"
    app = Booted(make_app(route, files={"app/Http/Middleware/Brake.php": MIDDLEWARE % script})).app
    [limiter] = app.routes[0].hand_limiters
    [[limit]] = limiter.guest.outcomes
    return limit.attempts, limit.fewest


@pytest.mark.parametrize(("script", "most", "fewest"), KNOWN)
def test_the_limit_is_what_the_count_is_compared_with(make_app, script, most, fewest):
    assert limit_of(make_app, script) == (most, fewest)


@pytest.mark.parametrize("script", NOT_KNOWN)
def test_a_limit_that_depends_on_more_is_not_known(make_app, script):
    assert limit_of(make_app, script) == (None, None)


def test_real_redis_admits_as_many():
    with redis() as server:
        for key, (script, most, _) in enumerate(KNOWN):
            command = [
                program("redis-cli"),
                "-p",
                str(server.port),
                "-r",
                "20",
                "EVAL",
                script,
                "1",
                str(key),
                "5",
                "60",
            ]
            assert subprocess.check_output(command, text=True).split().count("1") == most
