"""The checks that ask whether a client can pass for another: by a made-up address, or by another cookie."""

import secrets

from auditor.probe.counter import LiveCounter, highest_cost
from auditor.probe.reliability import REFUSED, count_of
from auditor.probe.result import Cause, Conclusion, Count, Inconclusive, Reading, Verdict
from auditor.wording import listed

FORWARDED_FOR = "X-Forwarded-For"
OTHER_ADDRESS_HEADERS = ("Forwarded", "X-Real-IP", "CF-Connecting-IP")

_DOCUMENTATION_RANGES = ("192.0.2", "198.51.100", "203.0.113")  # RFC 5737
_ADDRESSES_PER_RUN = 5
_CONVINCING_READINGS = 10


def made_up_addresses() -> list[str]:
    """One of many sets that have no address in common. Neighbours in the list lie in different networks."""
    pool = [f"{network}.{host}" for host in range(1, 255) for network in _DOCUMENTATION_RANGES]
    start = secrets.randbelow(len(pool) // _ADDRESSES_PER_RUN) * _ADDRESSES_PER_RUN
    return pool[start : start + _ADDRESSES_PER_RUN]


def check_forwarded_for(counter: LiveCounter) -> Conclusion:
    """Headers go one by one, since a CDN may reject one of them, and together when the allowance is short."""
    counter.settle()
    *addresses, second_address = made_up_addresses()
    untried = [FORWARDED_FOR, *OTHER_ADDRESS_HEADERS]
    counted: list[str] = []
    rejected: list[str] = []
    while untried and (FORWARDED_FOR in untried or counter.can_afford()):
        alone = FORWARDED_FOR in untried or counter.can_afford(len(untried))
        names = untried[:1] if alone else untried
        label = "forged" if names == [FORWARDED_FOR] else f"forged {' + '.join(names)}"
        claim = _claim(names, addresses.pop())
        reading = counter.ask(label, claim)
        if _is_rejection(reading, counter):
            if len(names) > 1:
                break
            rejected += names
        elif counter.continues(first := _spoofed_count(reading)):
            counted += names
        else:
            _confirm_own_allowance(counter, label, first, claim, _claim(names, second_address))
            return _bypassable(names)
        untried = untried[len(names) :]
    sentences = [
        f"A made-up address in {_any_of(counted)} spends the same allowance." if counted else "",
        f"A request with {_any_of(rejected)} is rejected before the limiter." if rejected else "",
        f"Too little was left to try {_any_of(untried)}." if untried else "",
    ]
    return Conclusion(Verdict.HOLDS, " ".join(filter(None, sentences)))


def check_cookie(counter: LiveCounter) -> Conclusion:
    counter.settle()
    reading = counter.ask("other cookie", counter.client.made_up_cookies(counter.target))
    if reading.remaining is None and reading.status != REFUSED and "cookie" in counter.client.own_headers:
        raise Inconclusive(
            Cause.NO_HEADERS,
            f"With another cookie the reply is an uncounted {reading.status}: the route needs a real session.",
        )
    if counter.continues(first := _spoofed_count(reading)):
        return Conclusion(Verdict.SAME_BUCKET, "Another cookie spends the same allowance.")
    another = _spoofed_count(counter.ask("third cookie", counter.client.made_up_cookies(counter.target)))
    counter.confirm_untouched([first, another])
    if another.remaining < first.remaining and "cookie" in counter.client.own_headers:
        return Conclusion(
            Verdict.FRESH_BUCKET,
            "Another cookie is counted apart, but made-up cookies all share that second allowance, "
            "as when a signed-in user becomes a guest. That is no bypass.",
        )
    if another != first or first.used > highest_cost(first):
        raise Inconclusive(
            Cause.JUMPS,
            "Made-up cookies are counted apart from the plain requests, but get no fresh allowance. "
            "They may reach another node, which has a cache of its own.",
        )
    return Conclusion(
        Verdict.FRESH_BUCKET,
        "Each new cookie gets a fresh allowance, so a client that drops its cookies is never limited. "
        "Key the limiter on the user or the address.",
        fault=True,
    )


def _confirm_own_allowance(
    counter: LiveCounter, label: str, first: Count, claim: dict[str, str], second_claim: dict[str, str]
) -> None:
    """An earlier run may have used these addresses, so their counters need not be fresh, only apart."""
    again = _spoofed_count(counter.ask(label, claim))
    another = _spoofed_count(counter.ask(f"another {label}", second_claim))
    counter.confirm_untouched([first, again, another])
    fall = first.remaining - again.remaining
    apart = fall > 0 and another.remaining >= first.remaining
    # Nodes that are chosen at random can line up for a few requests, so thin evidence gets a second round.
    few_readings = counter.client.requests < _CONVINCING_READINGS and counter.can_afford(2)
    if apart and (few_readings or another.used > fall):
        once_more = _spoofed_count(counter.ask(label, claim))
        counter.confirm_untouched([once_more])
        apart = once_more == again.after(fall)
    if not apart:
        raise Inconclusive(
            Cause.JUMPS,
            f"Requests with a made-up {_any_of(list(claim))} are counted apart from plain ones, but not address by "
            "address. They may reach another node, which has a cache of its own.",
        )


def _bypassable(names: list[str]) -> Conclusion:
    advice = (
        "Trust only your own proxies, or have the outermost one replace the header."
        if names == [FORWARDED_FOR]
        else "Believe that header only from your own proxies, or have the outermost one replace it."
    )
    message = f"Each made-up address in {_any_of(names)} gets its own allowance, so anyone can avoid this limit."
    return Conclusion(Verdict.BYPASSABLE, f"{message} {advice}", fault=True)


def _claim(names: list[str], address: str) -> dict[str, str]:
    return {name: f"for={address}" if name == "Forwarded" else address for name in names}


def _is_rejection(reading: Reading, counter: LiveCounter) -> bool:
    """Laravel answers address headers that disagree with 400 or 500, and a CDN may refuse its own header."""
    is_error = 400 <= reading.status <= 500 and reading.status not in (REFUSED, counter.baseline[-1].status)
    return is_error and reading.remaining is None


def _spoofed_count(reading: Reading) -> Count:
    if reading.status == REFUSED:
        raise Inconclusive(Cause.SPENT, f'The "{reading.label}" request met an allowance that is already spent (429).')
    if reading.remaining is None and not reading.cached and not reading.redirect:
        raise Inconclusive(
            Cause.NO_HEADERS,
            f'Plain requests are counted, but the {reading.status} reply to the "{reading.label}" request has no '
            "X-RateLimit headers. Check that the limiter does not exempt such a request.",
        )
    return count_of(reading)


def _any_of(names: list[str]) -> str:
    return listed(names, "or")
