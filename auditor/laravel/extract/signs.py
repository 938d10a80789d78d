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
    matches: Vocabulary | None = None  # the name of a value that it compares, or looks a record up by
    with_text: bool = False  # if only with a literal

    def may_be_in(self, where: PhpClass | SourceFile) -> bool:
        mentions = where.mentions if isinstance(where, SourceFile) else where.lineage_mentions
        return all(mentions(names.letters) for names in (*self.beside, self.on, self.calls) if names)

    def shown_by(self, code: Sequence[Usage]) -> bool:
        has_names = all(any(usage.uses(names) for usage in code) for names in self.beside)
        if not has_names:
            return False
        if self.matches is not None:
            return any(usage.matches(self.matches, with_text=self.with_text) for usage in code)
        return self.calls is None or any(usage.calls(self.calls, self.on) for usage in code)


class Topic(Struct, frozen=True, eq=False):
    """Something that is searched for. The search goes on through a helper that uses one of the `leads`."""

    signs: tuple[Sign, ...]
    leads: Vocabulary

    def may_be_in(self, files: Sequence[SourceFile]) -> bool:
        return any(sign.may_be_in(file) for file in files for sign in self.signs)


WORTH_FOLLOWING = Vocabulary("""
    *password* *credential* attempt* *attempts* *login *signin authenticate* hash *limiter *throttl* *lockout* *captcha*
    incr* *many_requests 429 code *_code *code: *code. *code_ otp* *otp pin *_pin verifykey* *2fa*
    mail notify* notification sendresetlink
""")
MAKES_KEYS = Vocabulary("*key *keys")  # the name of a class or a method
PASSWORD = Vocabulary("*passw* *pwd* *credentials")
CURRENT_PASSWORD = Vocabulary("*current_password*")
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
        Sign(Vocabulary("attempt attemptwhen attemptlogin validatecredentials oncebasic")),
        Sign(Vocabulary("password_verify checkpassword* verifypassword* validatepassword*"), beside=(PASSWORD,)),
        Sign(Vocabulary("check"), on=Vocabulary("hash *hasher")),
        Sign(Vocabulary("once validate"), on=Vocabulary("auth guard"), beside=(PASSWORD,)),
        Sign(beside=(CURRENT_PASSWORD,)),
    ),
    PASSWORD,
)
_CODE = Vocabulary("""
    code *_code *code: *code. *code_ *verificationcode otp* *otp pin *_pin passcode digits:* *|digits:*
""")
PURPOSE = Vocabulary("""
    otp* *otp pin *passcode* *2fa* *mfa* *tfa* *factor* *one_time* *onetime* *verif* *confirm* *reset* *login* *log_in*
    *signin* *sign_in* *sign-in* *auth/* *authc* *auth_* *auth:* *authenticat* *activat* *challenge* *security* *access*
    *forgot* *unlock* *sms* *mail_code *secret_code *validation_code *input_code *entered_code *user_code
    digits:* *|digits:* size:* *|size:*
""")
_FACTOR = Vocabulary("otp* *otp *2fa* *twofactor* *two_factor* *two-factor* mfa* tfa*")
_SENT_CODE = Vocabulary("code *code *code: *code. *code_ otp* *otp pin *_pin one_time_password token")
_SENT_PASSWORD = Vocabulary("*password *passwd *pwd *passphrase pass")
MATCHED_PASSWORDS = Topic(
    (
        Sign(beside=(_SENT_PASSWORD,), matches=_SENT_PASSWORD, with_text=True),
        Sign(Vocabulary("config env"), beside=(Vocabulary("*password"), Vocabulary("in in: *|in:"))),
    ),
    PASSWORD,
)
CODE_CHECKS = Topic(
    (
        Sign(Vocabulary("verifykey* verifygoogle2fa verifycode checkcode validatetwofactorcode")),
        Sign(Vocabulary("verify* validate* check* match"), beside=(_FACTOR,)),
        Sign(beside=(_CODE, PURPOSE), matches=_SENT_CODE),
        Sign(beside=(_CODE, Vocabulary("exists:* *|exists:*"), PURPOSE)),
    ),
    Vocabulary("code *_code otp* *otp *2fa* *twofactor* *two_factor*"),
)
# For an action whose own name has the purpose.
MATCHED_CODES = Topic((Sign(beside=(_CODE,), matches=_SENT_CODE),), CODE_CHECKS.leads)
SECOND_FACTORS = Topic((Sign(beside=(_FACTOR,)),), Vocabulary(""))
SECRET_CHECKS = (PASSWORD_CHECKS, MATCHED_PASSWORDS, CODE_CHECKS)
SECRETS = Vocabulary("*passw* *pwd* *passphrase *passcode pass pin otp* *otp *2fa* access_code attempt oncebasic")
SENDS = Vocabulary("send sendnow queue later raw html plain")
SENDS_MAIL = Vocabulary("""
    sendresetlink sendemailverificationnotification sendpasswordresetnotification sendonetimepassword
""")
NOTIFIES = Vocabulary("notify notifynow")
DISPATCHES = Vocabulary("dispatch*")
MAIL = Topic(
    (
        Sign(SENDS, on=Vocabulary("mail *mailer notification")),
        Sign(SENDS_MAIL),
        Sign(NOTIFIES),
        Sign(Vocabulary("mail")),
    ),
    Vocabulary("*mail* notif*"),
)
CONFIRMATIONS = Topic(
    (Sign(beside=(Vocabulary("*current_password* *currentpassword *old_password *oldpassword"),)),), Vocabulary("")
)
