"""PHP that the tests of several rules about limiters share."""

from tests.support.limiter_snippets import REFUSE, middleware, route

OPEN, PRIVATE = route("throttle:quota"), route("auth", "throttle:quota")
FIVE = "Limit::perMinute(5)"
BY_IP = f"{FIVE}->by($r->ip())"
TWO_BY_IP = "Limit::perMinute(2)->by($r->ip())"
TWO_BY_EITHER = "Limit::perMinute(2)->by($r->user()?->id ?: $r->ip())"


def window(declared, member):
    script = f"redis.call('ZADD', KEYS[1], ARGV[1], ARGV[{member}]) redis.call('EXPIRE', KEYS[1], 60) "
    script += "return redis.call('ZCARD', KEYS[1]) <= tonumber(ARGV[3])"
    return f'if (! Redis::eval("{script}", {declared}, $k, time(), uniqid(), 4)) {{ {REFUSE} }}'


def refuse_if(condition):
    return f"if ({condition}) {{ {REFUSE} }}"


def by_hand(audit, body, before=(), files=None):
    """The audit of one route behind middleware with this body, in which `$k` is the client's address."""
    limiting = middleware(f"$k = $r->ip(); {body}", name="Limit")
    return audit(route(*before, "Limit"), files=limiting | (files or {}))
