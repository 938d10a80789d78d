"""The `laraudit` command: it turns every way of ending into an exit code."""

import gc
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from auditor.cli.console import COULD_NOT_AUDIT, INTERRUPTED, PIPE_CLOSED, prepare_streams, tell
from auditor.errors import AuditError, describe_crash


def main() -> NoReturn:
    # A run is short and keeps nearly all that it builds, so frequent collection and interpreter teardown only cost.
    gc.set_threshold(1_000_000, 20, 20)
    prepare_streams()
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
