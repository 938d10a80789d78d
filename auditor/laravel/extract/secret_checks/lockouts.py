"""Whether an action that tries a password lets a client go on guessing."""

from __future__ import annotations

import re

from auditor.laravel.extract.limiters.refusals import refusing
from auditor.laravel.extract.runs import Run
from auditor.laravel.framework.auth.guards import PasswordStored, PasswordTried
from auditor.laravel.framework.cache.commands import COUNTING, Command, Verb
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.texts import method_text, without_comments
from auditor.laravel.runtime.visit import FormValidated
from auditor.model.effects import Backend, PasswordCheck
from auditor.model.keys import is_shared
from auditor.source.tree import is_php, join

_MAKES_ACCOUNT = ("regist", "signup", "install", "setup", "invit", "reset")
_CREATES_USER = rb"user::create\("
_OWN_LOCKOUT = (
    rb"throttl|lockout|(?<!b)locked|rate_?limit|attempts|too many|failed_?logins|failed_login_|fail\w*count|failures"
    rb"|increment\(.(?:fail|wrong|bad|invalid|error)|>count\(\)\s*>"
)
_FORGIVES = rb"ratelimiter::clear\([^;]*"
_VALIDATION = ("rules", "withValidator", "after")
_LISTENER_FOLDERS = ("app/Listeners", "app/Listeners/Auth", "app/Providers")


def unlimited_check(laravel: Context, run: Run, last_word: str) -> PasswordCheck | None:
    """The first password that a run tries, unless it has just stored it or may be counting in a way of its own."""
    first = next((event for event in run.visit.events if isinstance(event, PasswordTried | PasswordStored)), None)
    if not isinstance(first, PasswordTried) or any(word in last_word for word in _MAKES_ACCOUNT):
        return None
    code = without_comments(b"\n".join(caller.code for caller in first.callers))
    validation = (method_text(each.form, name) for each in run.visit.all(FormValidated) for name in _VALIDATION)
    commands = run.visit.all(Command)
    if re.search(_CREATES_USER, code) or _speaks_of_lockout(without_comments(b"\n".join(validation))):
        return None
    if commands and all(command.backend is Backend.RATE_LIMITER for command in commands):
        limited = _is_whole_limit(laravel, commands)
    else:
        limited = bool(refusing(run)) or _speaks_of_lockout(code) or _keeps_count(commands)
    return None if limited else PasswordCheck(first.at)


def _speaks_of_lockout(code: bytes) -> bool:
    return re.search(_OWN_LOCKOUT, re.sub(_FORGIVES, b"", code)) is not None


def _is_whole_limit(laravel: Context, commands: list[Command]) -> bool:
    """Laravel's rate limiter needs both a look at the count and a hit."""
    verbs = {command.verb for command in commands}
    return verbs != {Verb.ADD} and (Verb.ADD in verbs or _listener_counts(laravel))


def _keeps_count(commands: list[Command]) -> bool:
    """Whether a failed attempt adds to a key of the client's, or reads one and writes it."""
    read = {key for command in commands if command.verb not in COUNTING for key in command.keys}
    written = ((command, key) for command in commands if command.verb in COUNTING for key in command.keys)
    return any(not is_shared(key) and (command.verb is Verb.ADD or key in read) for command, key in written)


def _listener_counts(laravel: Context) -> bool:
    files = laravel.vm.files
    folders = (join(laravel.folder, folder) for folder in _LISTENER_FOLDERS)
    paths = (join(folder, name) for folder in folders for name in files.tree.names(folder) if is_php(name))
    opened = (files.open(path, laravel.vm.at) for path in paths if files.tree.is_file(path))
    return any(file and b"events\\failed" in file.lowered and b"hit(" in file.lowered for file in opened)
