import io

import pytest

from auditor.report.terminal import Terminal, cells, visible


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("café 日本 😀", "café 日本 😀"),
        ("a\x1b[2Jb\x07", r"a\x1b[2Jb\x07"),
        ("a\r\nb\x9b", r"a\r\nb\x9b"),
        ("a\u202eb\u2066\u200b\u2028", r"a\u202eb\u2066\u200b\u2028"),
        (b"caf\xe9".decode(errors="surrogateescape"), r"caf\xe9"),
    ],
)
def test_only_invisible_characters_are_spelt_out(text, shown):
    assert visible(text) == shown


def test_wide_and_combining_characters_take_their_real_width():
    assert [cells(text) for text in ("abc", "日本", "😀", "e\u0301")] == [3, 4, 2, 1]


def test_wrapping_fills_lines_and_breaks_no_word():
    assert Terminal(width=12).wrap("one two three /a/very/long/path x", "- ") == [
        "- one two",
        "  three",
        "  /a/very/long/path",
        "  x",
    ]


def test_no_line_is_a_command_for_a_ci_runner():
    terminal = Terminal(width=12)

    printed = terminal.encode(terminal.wrap("some words ::error::x ##[error]y Route::get", "  ")).decode()

    assert printed.split() == ["some", "words", r"\x3a:error::x", r"##\x5berror]y", "Route::get"]


class Screen(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("stream", "variables", "colour"),
    [
        (Screen, {}, True),
        (Screen, {"NO_COLOR": "1"}, False),
        (Screen, {"TERM": "dumb"}, False),
        (io.StringIO, {}, False),
        (io.StringIO, {"FORCE_COLOR": "1"}, True),
    ],
)
def test_colour_is_for_a_terminal(monkeypatch, stream, variables, colour):
    for name in ("NO_COLOR", "FORCE_COLOR", "TERM"):
        monkeypatch.setenv(name, variables.get(name, ""))

    assert Terminal.of(stream()).colour is colour
