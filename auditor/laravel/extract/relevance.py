"""Which actions are run. Running all of them would take many times as long as the rest of an audit.

An action's own code is its method and the methods of the same object that it leads to. Its helpers are the classes
that this code names or is given, such as a service or a form request. It is run if its own code shows one of the
`signs`, or a helper does:

- where guests can send it a form, or it is about a password, the search goes on through three helpers in a row;
- any other action that takes a form is searched as far as the helpers that its file imports or names in full.

Where a route has a limit, only limiters are looked for. Once an action runs, `Reach` says how far it is followed.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cached_property

from auditor.laravel.extract import signs
from auditor.laravel.extract.runs import class_named
from auditor.laravel.extract.signs import Sign, Topic
from auditor.laravel.extract.usage import Usage, own_code, usage_of
from auditor.laravel.packages.actions import INVOKE_METHODS
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.vocabulary import Vocabulary
from auditor.model.routes import Route
from auditor.php.evaluation.classes import PhpClass
from auditor.php.evaluation.functions import Closure, Invokable
from auditor.php.syntax.source_file import SourceFile
from auditor.source.span import Span

Action = Invokable | tuple[str, str]

_MAX_HELPERS = 3  # in a row
_CALLED_BY_LARAVEL = (
    *("__invoke", "handle", "rules", "withvalidator", "after", "authorize", "passes", "validate"),
    *("prepareforvalidation", "passedvalidation"),
)
_NO_HELPERS = ("Illuminate\\", "Symfony\\")
_FULL_NAME = re.compile(rb"\\(?<![\w\\]\\)(\w+(?:\\\w+)+)")
_SECOND_STEP = Vocabulary("*otp* *2fa* *mfa* *factor* *verif* *challenge*")
_FROM_A_SERVICE = Vocabulary("*webhook* *callback*")
_LOGIN_WORDS = ("login", "logon", "signin", "authenticate")
_LOGIN_RESOURCES = ("auth", "session", "sessions", "token", "tokens")
_NAMED_BY_CLASS = ("store", "__invoke")


class Code:
    """The own code of an action, which is parsed only when a search needs it."""

    def __init__(self, cls: PhpClass | None, read: Callable[[], list[Usage]], at: Span) -> None:
        self.cls = cls
        self.at = at
        self.helpers: set[str] = set()  # those that neither it nor the constructor names
        self._read = read
        self._in_helpers: dict[PhpClass, Code] = {}

    @cached_property
    def usages(self) -> list[Usage]:
        return self._read()

    @cached_property
    def classes(self) -> list[str]:
        """The names of what may be its helpers."""
        constructor = own_code(self.cls, "__construct") if self.cls else []
        names = self.helpers.union(*(usage.classes for usage in (*self.usages, *constructor)))
        return sorted(name for name in names if not name.startswith(_NO_HELPERS))

    @cached_property
    def _called(self) -> set[str]:
        return set(_CALLED_BY_LARAVEL).union(*(usage.methods for usage in self.usages))

    def in_helper(self, helper: PhpClass) -> Code:
        """The methods of a helper that it may call."""
        if helper not in self._in_helpers:
            usages = own_code(helper, *sorted(self._called & helper.written_methods))
            self._in_helpers[helper] = Code(helper, usages.copy, self.at)
        return self._in_helpers[helper]


class Relevance:
    def __init__(self, laravel: Context) -> None:
        self._laravel = laravel
        self._classes: dict[str, PhpClass | None] = {}
        self._possible: dict[tuple[PhpClass, Topic], list[Sign]] = {}
        self._imported: dict[PhpClass, tuple[SourceFile, ...]] = {}
        self.on_the_way: set[PhpClass] = set()  # the helpers through which a search has found something

    def code_of(self, action: Action, at: Span) -> Code:
        vm = self._laravel.vm
        if not isinstance(action, tuple):
            return Code(None, lambda: [usage_of(vm, action.function)] if isinstance(action, Closure) else [], at)
        cls = self._class(action[0], at)

        def read() -> list[Usage]:
            found: list[Usage] = []
            if cls is not None:
                vm.attempt(lambda: found.extend(own_code(cls, method_name(cls, action[1]))), at)
            return found

        return Code(cls, read, at)

    def is_worth_running(
        self,
        code: Code,
        name: str,
        *,
        public: bool,
        takes_form: bool = True,
        unlimited: bool = True,
        placed: bool = True,
    ) -> bool:
        """An action is `public` if guests reach it, and none of its middleware is named like a guard.

        One that is not `placed` has no route of its own, so guests may or may not reach it.
        """
        if self.shows(code, signs.LATE_THROTTLES) or self.shows(code, signs.LIMITS):
            return True
        if not takes_form:
            is_open = unlimited and (public or code.cls is None)
            return is_open and (self.shows(code, signs.PASSWORD_CHECKS) or self.shows(code, signs.MATCHED_PASSWORDS))
        if not unlimited:
            return self.finds(code, signs.LIMITS, deep=public)
        topics = [signs.LIMITS]
        if public or name in signs.PASSWORD or self.finds(code, signs.CONFIRMATIONS, deep=False):
            topics += (signs.PASSWORD_CHECKS, signs.MATCHED_PASSWORDS)
        if public or name in _SECOND_STEP or self.shows(code, signs.SECOND_FACTORS):
            topics += (signs.CODE_CHECKS, signs.MATCHED_CODES) if name in signs.PURPOSE else (signs.CODE_CHECKS,)
        if public and placed and name not in _FROM_A_SERVICE:
            topics.append(signs.MAIL)
        found = [self.finds(code, topic, deep=public or topic is not signs.LIMITS) for topic in topics]
        found.append(public and not placed and self.shows(code, signs.MAIL))
        return any(found) or self.shows(code, signs.PASSWORD_CHECKS)

    def finds(self, code: Code, topic: Topic, *, deep: bool) -> bool:
        return self.shows(code, topic) or self._helper_shows(code, topic, deep=deep)

    def may_matter(self, cls: PhpClass) -> bool:
        """False if neither a class nor a file that it imports has the letters of any sign."""
        topics = (signs.LIMITS, signs.PASSWORD_CHECKS, signs.SECOND_FACTORS)
        own = any(self._possible_in(cls, topic) for topic in (*topics, *signs.SECRET_CHECKS))
        return own or any(self._may_import(cls, topic) for topic in topics)

    def shows(self, code: Code, topic: Topic) -> bool:
        possible = self._possible_in(code.cls, topic) if code.cls else topic.signs
        return any(sign.shown_by(code.usages) for sign in possible)

    def _helper_shows(self, code: Code, topic: Topic, *, deep: bool) -> bool:
        if not deep and code.cls is not None and not self._may_import(code.cls, topic):
            return False
        return self._search(code, topic, _MAX_HELPERS if deep else 1)

    def _search(self, code: Code, topic: Topic, depth: int) -> bool:
        for helper in self._helpers(code):
            if not self._possible_in(helper, topic) and (depth == 1 or not topic.leads.may_be_in(helper)):
                continue
            theirs = code.in_helper(helper)
            leads_on = depth > 1 and any(usage.uses(topic.leads) for usage in theirs.usages)
            if self.shows(theirs, topic) or (leads_on and self._search(theirs, topic, depth - 1)):
                self.on_the_way.add(helper)
                return True
        return False

    def _helpers(self, code: Code) -> Iterator[PhpClass]:
        """A record's class is seldom named, so the model of a user is among them wherever a password is."""
        yield from filter(None, (self._class(name, code.at) for name in code.classes))
        hands_over = any(usage.uses(signs.PASSWORD) or usage.passes_request for usage in code.usages)
        if hands_over and self._user_model is not None:
            yield self._user_model

    @cached_property
    def _user_model(self) -> PhpClass | None:
        from auditor.laravel.framework.auth.user import user_model

        return user_model(self._laravel)

    def _may_import(self, cls: PhpClass, topic: Topic) -> bool:
        """Whether a class that it imports or names in full has the letters of a sign. Nothing is parsed for that."""
        files = self._laravel.vm.files
        if cls not in self._imported:
            in_full = files.codebase.once(_full_names, cls.file) if cls.file else ()
            names = (name for name in dict.fromkeys((*cls.imports, *in_full)) if not name.startswith(_NO_HELPERS))
            self._imported[cls] = tuple(filter(None, map(files.of_class, names)))
        if not files.codebase.shortcuts:
            return bool(self._imported[cls])
        return files.codebase.once(topic.may_be_in, self._imported[cls])

    def _class(self, name: str, at: Span) -> PhpClass | None:
        if name not in self._classes:
            self._classes[name] = class_named(self._laravel, name, at)
        return self._classes[name]

    def _possible_in(self, cls: PhpClass, topic: Topic) -> list[Sign]:
        """Without the signs that no method of a class can show, since its files lack the letters."""
        if (possible := self._possible.get((cls, topic))) is None:
            possible = self._possible[cls, topic] = [sign for sign in topic.signs if sign.may_be_in(cls)]
        return possible


def _full_names(file: SourceFile) -> list[str]:
    return [name.decode() for name in _FULL_NAME.findall(file.source)]


def method_name(cls: PhpClass, written: str) -> str:
    """The method that serves a route."""
    name = written.lower()
    return next(filter(cls.method, (name, *INVOKE_METHODS)), name) if name == "__invoke" else name


def last_word(route: Route) -> str:
    """The last fixed segment of its path, with no separators."""
    fixed = [segment for segment in route.uri.lower().split("/") if "{" not in segment]
    return fixed[-1].replace("-", "").replace("_", "") if fixed else ""


def is_login(route: Route, action: Action) -> bool:
    if not route.guests or "POST" not in route.methods:
        return False
    word, name = last_word(route), ""
    if isinstance(action, tuple):
        name = action[0].removesuffix("Controller") if action[1] in _NAMED_BY_CLASS else action[1]
    named = word in _LOGIN_RESOURCES or word.endswith(_LOGIN_WORDS) or name.lower().endswith((*_LOGIN_WORDS, "session"))
    return named and "oauth" not in word
