"""The `laraudit` command: it turns every way of ending into an exit code."""

import gc
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from auditor.errors import AuditError, describe_crash

CLEAN, FINDINGS, COULD_NOT_AUDIT = 0, 1, 2
INTERRUPTED, PIPE_CLOSED = 130, 141  # what a shell reports for SIGINT and SIGPIPE


def main() -> NoReturn:
    # A run is short and keeps nearly all that it builds, so frequent collection and interpreter teardown only cost.
    gc.set_threshold(200_000, 20, 20)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    os._exit(run(sys.argv[1:]))


def run(arguments: Sequence[str]) -> int:
    """Run one command line and flush what it printed. Never raises."""
    try:
        from auditor.cli.group import invoke  # loading click takes long enough for a Ctrl-C to land in it

        code = invoke(arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        return PIPE_CLOSED
    except AuditError as error:
        return _fail(str(error))
    except OSError as error:
        return _fail(f"{error.filename or 'output'}: {error.strerror or error}")
    except MemoryError:
        return _fail("out of memory")
    except Exception as error:
        return _fail(describe_crash(error))
    return code


def _fail(message: str) -> int:
    with suppress(OSError):
        tell(f"error: {message}")
    return COULD_NOT_AUDIT


def tell(message: str) -> None:
    """One line on stderr. File names come from the audited tree, so control characters are spelt out."""
    from auditor.report.terminal import visible, without_commands

    print(without_commands(f"laraudit: {visible(message)}"), file=sys.stderr, flush=True)


def print_bytes(report: bytes) -> None:
    rest = memoryview(report)
    while rest:  # with PYTHONUNBUFFERED, a write can take only a part
        rest = rest[sys.stdout.buffer.write(rest) :]
    sys.stdout.flush()
