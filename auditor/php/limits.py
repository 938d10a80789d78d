"""The bounds of evaluation. Reaching one gives a blind spot."""

MAX_STEPS = 400_000  # calls, loop rounds and large copies in one boot
MAX_LOOP_ROUNDS = 50_000
MAX_CALL_DEPTH = 40
MAX_NESTING = 150  # of expressions in the source
MAX_STRING_LENGTH = 1 << 20
MAX_ARRAY_LENGTH = 100_000
MAX_ALTERNATIVES = 8
MAX_ORIGIN = 8
MAX_PARSE_SECONDS = 3


class BoundReached(Exception):
    """Evaluation stops here. The message completes "this ..." for the user."""
