"""What in the syntax of an action, or of a helper, makes it worth running. The run decides what it does."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec import Struct

from auditor.laravel.extract.usage import Usage
from auditor.laravel.runtime.vocabulary import Vocabulary
from auditor.php.evaluation.classes import PhpClass
from auditor.php.syntax.source_file import SourceFile


class Sign(Struct, frozen=True):
    """Code shows it by making one of the `calls`, and by using a name from each vocabulary `beside` that."""

    calls: Vocabulary | None = None
    on: Vocabulary | None = None  # a name in what the call is made on
    beside: tuple[Vocabulary, ...] = ()

    def may_be_in(self, where: PhpClass | SourceFile) -> bool:
        wanted = filter(None, (*self.beside, self.on, self.calls))
        if isinstance(where, SourceFile):
            return all(where.mentions(names.letters) for names in wanted)
        return all(names.may_be_in(where) for names in wanted)

    def shown_by(self, code: Sequence[Usage]) -> bool:
        has_names = all(any(usage.uses(names) for usage in code) for names in self.beside)
        return has_names and (self.calls is None or any(usage.calls(self.calls, self.on) for usage in code))


class Topic(Struct, frozen=True, eq=False):
    """Something that is searched for. The search goes on through a helper that uses one of the `leads`."""

    signs: tuple[Sign, ...]
    leads: Vocabulary


WORTH_FOLLOWING = Vocabulary("""
    *password* *credential* attempt* *attempts* *login *signin authenticate* hash *limiter *throttl* *lockout* *captcha*
    incr* *many_requests 429
""")
MAKES_KEYS = Vocabulary("*key *keys")  # the name of a class or a method
PASSWORD = Vocabulary("*passw* *pwd* *credentials")
_REFUSAL = Vocabulary("429 *many_requests* *manyrequests* throttlerequestsexception")
_TALLY = Vocabulary("*attempts* *failures* *ratelimit* *rate_limit* *throttl* *lockout*")
_STORE = Vocabulary("*cache *redis *limiter")
_WRITES = Vocabulary("incr* hit put add set* zadd eval* throttle")

LIMITS = Topic(
    (
        Sign(Vocabulary("toomanyattempts ratelimit")),
        Sign(Vocabulary("attempt attempts remaining retriesleft"), on=Vocabulary("*limiter")),
        Sign(_WRITES, beside=(_REFUSAL, _STORE)),
        Sign(_WRITES, on=_STORE, beside=(_TALLY,)),
    ),
    Vocabulary("*passw* *limiter* *ratelimit* *throttl* *lockout* *attempt*"),
)
LATE_THROTTLES = Topic((Sign(Vocabulary("middleware"), beside=(Vocabulary("throttle*"),)),), Vocabulary(""))
PASSWORD_CHECKS = Topic(
    (
        Sign(Vocabulary("attempt attemptwhen attemptlogin validatecredentials")),
        Sign(Vocabulary("password_verify checkpassword* verifypassword* validatepassword*"), beside=(PASSWORD,)),
        Sign(Vocabulary("check"), on=Vocabulary("hash *hasher")),
        Sign(Vocabulary("once validate"), on=Vocabulary("auth guard"), beside=(PASSWORD,)),
    ),
    PASSWORD,
)
CONFIRMATIONS = Topic(
    (Sign(beside=(Vocabulary("*current_password* *currentpassword *old_password *oldpassword"),)),), Vocabulary("")
)
