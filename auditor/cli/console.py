"""What every command gives back: an exit code, a report on stdout, and messages on stderr."""

import io
import os
import sys

CLEAN, FINDINGS, COULD_NOT_AUDIT = 0, 1, 2
INTERRUPTED, PIPE_CLOSED = 130, 141  # what a shell reports for SIGINT and SIGPIPE


def prepare_streams() -> None:
    """Python has None for a stream that was closed at the start. A closed stdout becomes a pipe that nobody reads."""
    if sys.stdin is None:
        sys.stdin = _text_stream(os.devnull, "r")
    if sys.stderr is None:
        sys.stderr = _text_stream(os.devnull, "w")
    if sys.stdout is None:
        reading, writing = os.pipe()
        os.close(reading)
        sys.stdout = _text_stream(writing, "w")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def _text_stream(file: str | int, mode: str) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.FileIO(file, mode), encoding="utf-8")


def tell(message: str) -> None:
    """One line on stderr. File names come from the audited tree, so control characters are spelt out."""
    from auditor.report.terminal import visible, without_commands

    print(without_commands(f"laraudit: {visible(message)}"), file=sys.stderr, flush=True)


def print_bytes(report: bytes) -> None:
    rest = memoryview(report)
    while rest:  # with PYTHONUNBUFFERED, a write can take only a part
        rest = rest[sys.stdout.buffer.write(rest) :]
    sys.stdout.flush()
