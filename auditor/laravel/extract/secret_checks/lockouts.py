"""What the run of an action shows of a limit on guesses that is not a limiter as such."""

from __future__ import annotations

from collections.abc import Iterator

from auditor.laravel.extract.limiters.middleware import CAPTCHA
from auditor.laravel.extract.limiters.refusals import refusing
from auditor.laravel.extract.runs import Run
from auditor.laravel.extract.secret_checks.listeners import Listeners
from auditor.laravel.extract.secret_checks.matches import Try
from auditor.laravel.extract.secret_checks.naming import texts
from auditor.laravel.framework.auth.passwords import PasswordHashed, PasswordTried
from auditor.laravel.framework.auth.user import user_model
from auditor.laravel.framework.cache.commands import COUNTING, Command, Verb
from auditor.laravel.framework.http.bags import SessionWritten
from auditor.laravel.framework.http.validation import RuleApplied
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.symbols import Claim, FieldRead, ForeignValue, parts_in
from auditor.laravel.runtime.vocabulary import Vocabulary
from auditor.model.effects import Backend
from auditor.model.guesses import Guess, Hint, Target
from auditor.model.keys import Part, is_shared
from auditor.php.values import Array, Value
from auditor.source.span import Span

_LOCKOUT = Vocabulary("""
    *throttl* *lockout* locked* *_locked* islocked* *ratelimit* *rate_limit* *attempts* *loginattempt* *login_attempt*
    *failedlogins* *failed_login* *_failures *loginfailures *failcount* *fail_count* *failed_count* *failure_count*
    tries *_tries retries attempt_count *_attempt
""")
_FAILURES = Vocabulary("fail* wrong* bad* invalid* error*")
TALLY = Vocabulary("*attempt* *tries* *fail* *wrong* *guess*")
_NO_TALLY = Vocabulary("*attempted* *countries* *entries*")
_TAKES_COLUMNS = Vocabulary("table where* increment update value")
_STEPS = Vocabulary("increment decrement")
_WRITES = Vocabulary("increment decrement save savequietly update")
_READS = (Verb.READ, Verb.EXISTS)
_CREATES = Vocabulary("create forcecreate firstorcreate updateorcreate")


class Lockouts:
    def __init__(self, laravel: Context, run: Run) -> None:
        self._laravel, self._run, self._visit = laravel, run, run.visit
        self.counting = _counting(run.visit.all(Command))

    def hints(self, tried: Try) -> tuple[Hint, ...]:
        laravel, run, events = self._laravel, self._run, self._visit.events
        target = tried.exposure.target
        earlier = tried.earlier(self._visit)
        counts = [command.at for command in self.counting if target is not Target.MAIL]
        places = {
            Guess.NEW_ACCOUNT: _new_accounts(laravel, earlier) if target is Target.PASSWORD else (),
            Guess.COUNT: counts or _refusals(run),
            Guess.LOCKOUT: (*_named(_LOCKOUT, events), *_counts_in_database(laravel, run), *self._gates(tried)),
            Guess.LISTENER: laravel.shared(Listeners).counting if target is Target.PASSWORD else (),
            Guess.CAPTCHA: _captchas(events),
        }
        firsts = ((guess, next(iter(found), None)) for guess, found in places.items())
        return tuple(Hint(guess, at) for guess, at in firsts if at is not None)

    def _gates(self, tried: Try) -> Iterator[Span]:
        """Whatever the names: a wrong password changes a record, or a store is asked about the client's address."""
        earlier = tried.earlier(self._visit)
        if isinstance(tried.event, PasswordTried):
            records = {each.at for each in earlier if isinstance(each, ForeignValue)}
            for each in self._visit.events[len(earlier) :]:
                if isinstance(each, ForeignValue) and each.call.name in (_WRITES if each.at in records else _STEPS):
                    yield each.call.at
        for command in (each for each in earlier if isinstance(each, Command) and each.verb in _READS):
            is_of_client = any(part.kind is Part.ADDRESS for part in parts_in(command.key))
            if is_of_client and command.backend is not Backend.RATE_LIMITER:
                yield command.at

    @property
    def counts_on_record(self) -> bool:
        """Whether a column of attempts is both raised and consulted."""
        queries = self._visit.all(ForeignValue)
        raised = {name for each in queries if each.call.name in ("increment", "update") for name in _columns(each)}
        read = {name for each in queries if each.call.name.startswith("where") for name in _columns(each)}
        return any(name in TALLY for name in raised & (read | {each.name for each in self._visit.all(FieldRead)}))

    @property
    def session_count(self) -> Span | None:
        writes = self._visit.all(SessionWritten)
        counts = (each for each in writes for name in each.names if name in TALLY and name not in _NO_TALLY)
        return next((each.at for each in counts), None)


def _counting(commands: list[Command]) -> list[Command]:
    """The commands that count a failure, in a key that is read. Laravel's limiter never answers by itself."""
    reads = [command for command in commands if command.verb in (Verb.READ, Verb.EXISTS, Verb.CHECK)]
    read = {key for command in reads for key in command.keys}

    def counts(command: Command) -> bool:
        if command.backend is Backend.RATE_LIMITER:
            return any(each.backend is command.backend for each in reads)
        return any(
            not is_shared(key) and (command.verb in (Verb.ADD, Verb.CLAIM) or key in read) for key in command.keys
        )

    return [command for command in commands if command.verb in COUNTING and counts(command)]


def _refusals(run: Run) -> list[Span]:
    """A 429 that hangs on Laravel's limiter alone is never sent, as nothing adds to it. Nor is one on the session."""
    checks = [command for command in run.visit.all(Command) if command.backend is Backend.RATE_LIMITER]

    def is_futile(condition: Value) -> bool:
        kinds = {part.kind for part in parts_in(condition)} - {Part.TIME}
        return kinds == {Part.SESSION} or any(check.decides(condition) for check in checks)

    return [
        reply.made_by.at
        for reply in refusing(run)
        if reply.made_by and not any(is_futile(guard.condition) for guard in reply.guards)
    ]


def _new_accounts(laravel: Context, events: list[object]) -> Iterator[Span]:
    for event in events:
        if isinstance(event, PasswordHashed):
            yield event.at
        elif isinstance(event, ForeignValue):
            is_reset = event.call.name == "reset" and "Password" in event.reason
            if is_reset or (event.call.name in _CREATES and _is_about_users(laravel, event)):
                yield event.call.at


def _is_about_users(laravel: Context, query: ForeignValue) -> bool:
    model = query.first.cls
    return model is not None and (model.short_name.endswith("User") or model is user_model(laravel))


def _named(names: Vocabulary, events: list[object]) -> Iterator[Span]:
    """Where the run used a field, a column, a class or a method that we cannot read and that has such a name."""
    for event in events:
        if isinstance(event, FieldRead) and event.name in names:
            yield event.at
        elif isinstance(event, ForeignValue):
            call = event.call
            if any(name in names for name in (call.name, call.cls.short_name if call.cls else "", *_columns(event))):
                yield call.at


def _columns(query: ForeignValue) -> list[str]:
    if query.call.name not in _TAKES_COLUMNS:
        return []
    first = query.call.arg(0, "column")
    return [name for name in (first.entries if isinstance(first, Array) else (first,)) if isinstance(name, str)]


def _counts_in_database(laravel: Context, run: Run) -> Iterator[Span]:
    """A column of failures goes up, or the client's rows are counted in a table other than that of the users."""
    for query in run.visit.all(ForeignValue):
        name = query.call.name.lower()
        if name == "increment" and any(column in _FAILURES for column in _columns(query)):
            yield query.call.at
        elif name == "count" and not _is_about_users(laravel, query):
            kinds = {part.kind for call in query.calls() for value in call.args for part in parts_in(value)}
            if not kinds.isdisjoint((Part.ADDRESS, Part.PEER, Part.TIME)):
                yield query.call.at


def _captchas(events: list[object]) -> Iterator[Span]:
    yield from _named(CAPTCHA, events)
    for event in events:
        if isinstance(event, ForeignValue) and any(text in CAPTCHA for text in texts(event.call.args[:1])):
            yield event.call.at
        elif (isinstance(event, Claim) and event.part.name in CAPTCHA) or (
            isinstance(event, RuleApplied) and (event.field in CAPTCHA or event.rule in CAPTCHA)
        ):
            yield event.at
