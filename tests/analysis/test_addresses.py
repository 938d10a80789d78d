import json
import random

import pytest

from auditor.analysis.addresses import Ranges, client_address, covers_everyone, crashes
from auditor.networks import Network, network, networks
from tests.judge import need, run_php

SYMFONY = r"""<?php
set_error_handler(fn ($level, $message) => $level === E_DEPRECATED ?: throw new ErrorException($message));
echo json_encode(array_map(function ($pair) {
    try {
        return Symfony\Component\HttpFoundation\IpUtils::checkIp($pair[0], [$pair[1]]);
    } catch (Throwable) {
        return 'crash';
    }
}, json_decode(stream_get_contents(STDIN))));
"""
CALLERS = ["10.1.2.3", "10.1.2.200", "172.18.0.5", "198.51.100.7", "2a00:1:2::7", "fd00::1"]
ADDRESSES = [*CALLERS, "10.0.0.0", "0.0.0.0", "::", "2a00::", "10.1", "010.1.2.3", " 10.1.2.3", "10.1.2.3:80", "*", ""]
MASKS = ["0", "00", "1", "8", "08", "12", "24", " 24", "24 ", "25", "32", "33", "64", "128", "129", "-1", "8.0", "1e1"]
ODD_MASKS = ["", "abc", "255.255.0.0", "12,10.0.0.0/8", "8,::1", "16x"]


def test_entries_match_and_crash_as_in_symfony():
    need("laravel")
    chance = random.Random(3)
    suffixes = ["", "", "", *(f"/{mask}" for mask in MASKS + ODD_MASKS)]
    pairs = [(chance.choice(CALLERS), chance.choice(ADDRESSES) + chance.choice(suffixes)) for _ in range(4000)]

    def ours(caller, entry):
        if crashes(entry) and (":" in caller) == (":" in entry.partition("/")[0]):
            return "crash"
        return Ranges(networks([entry])).cover(network(caller))

    real = json.loads(run_php(SYMFONY, laravel=True, stdin=json.dumps(pairs)))

    assert {True, False, "crash"} == set(real)
    assert {pair for pair, result in zip(pairs, real, strict=True) if ours(*pair) != result} == set()


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        (["10.0.0.1/0"], True),
        (["0.0.0.0/1", "128.0.0.0/1"], True),
        (["2000::/3"], True),
        (["0.0.0.0/1", "128.0.0.0/2"], False),
        (["0.0.0.0"], False),
    ],
)
def test_ranges_that_cover_everyone(entries, expected):
    assert covers_everyone(networks(entries)) is expected


@pytest.mark.parametrize(("trusted", "expected"), [("", "c"), ("b", "c"), ("c", "b"), ("bc", "a"), ("abc", "a")])
def test_the_rightmost_untrusted_entry_wins(trusted, expected):
    assert client_address("c", ["a", "b"], lambda address: address in trusted) == expected


def test_joined_ranges_answer_as_their_addresses_do():
    chance = random.Random(1)

    def some_range():
        first = chance.randrange(40)
        return Network(chance.choice([32, 128]), first, first + chance.randrange(8))

    def addresses(*ranges):
        return {(each.bits, number) for each in ranges for number in range(each.first, each.last + 1)}

    for _ in range(500):
        ranges, wanted = [some_range() for _ in range(chance.randrange(12))], some_range()

        assert Ranges(ranges).cover(wanted) == (addresses(wanted) <= addresses(*ranges))
        assert Ranges(ranges).overlap(wanted) == bool(addresses(wanted) & addresses(*ranges))
