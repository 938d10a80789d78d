"""The Artisan commands in shell code. Comments, and text that is only printed or searched for, have none."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from auditor.deploy.lines import Word, simple_commands
from auditor.model.wiring import Command, Option, Runner
from auditor.source.secrecy import is_secret
from auditor.source.span import Span

_QUOTED = rb"""(?s)\\.|"((?:\\.|[^"\\])*+)"|'([^']*+)'"""
_ARTISAN = r"(?:.*[/=}])?artisan|@?\$\{?\w*(?i:artisan)\w*\}?"  # or a variable that is named for it
_PHP = r"(?i).*(?:php[\w.-]*|sail|[$}%].*)"
# Programs that print a command or look for its process, and words that start a sentence.
_TALK = (
    r"@?(?:.*/)?(?:echo|printf?|p?grep|pkill|sed|alias|read|die|log|\w*(?:info|warn|warning|error|usage|message|msg))"
    r"|[A-Z][a-z]+:?"
)
# Programs, functions, options and variables that run the string which they are given.
_RUNS_STRING = (
    r"(?i)(?:.*/)?(?:ssh|eval|concurrently|sh|bat)|-[a-z]?c|--(?:command|cmd)|[\w-]*(?:command|cmd|conf|config)=(?s:.*)"
    r"|\$?\{?(?:\w+_)?(?:run|exec|execute|retry|remote|ssh)(?:_\w+)?\}?"
)
_WITH_VALUES = {"timeout", "tries", "queue", "sleep", "memory", "backoff", "delay", "rest", "name", "env", "except"}
_WITH_VALUES |= {"max-time", "max-jobs"}
_MAX_NESTING = 4
_MAX_BEFORE = 30  # words between a program and the string that it runs


def commands_in(code: bytes, at: Span, runner: Runner, depth: int = 0) -> Iterator[Command]:
    """`code` is as long as the bytes at `at`, which it stands for."""
    if b"artisan" not in code.lower() or depth > _MAX_NESTING:
        return
    for words in simple_commands(code, at):
        for index, word in enumerate(words):
            if re.fullmatch(_TALK, word.text):
                break
            if b"artisan" not in word.written.lower():
                continue
            if re.fullmatch(_ARTISAN, word.text):
                if _is_started(words[:index], word) and (command := command_of(words[index + 1 :], runner)):
                    yield replace(command, only_prints=not _is_captured(code, word.at.start - at.start))
                break
            if not _is_code(words[max(index - _MAX_BEFORE, 0) : index], word):
                continue
            for quoted in (each for each in re.finditer(_QUOTED, word.written) if each.lastindex):
                start, end = quoted.span(quoted.lastindex or 0)
                inner = Span(at.file, word.at.start + start, word.at.start + end)
                yield from commands_in(word.written[start:end].replace(b'\\"', b' "'), inner, runner, depth + 1)


def command_line(code: bytes, at: Span, runner: Runner) -> Command | None:
    """Of text that starts with the command's name."""
    return command_of(next(simple_commands(code, at), []), runner)


def command_of(words: list[Word], runner: Runner) -> Command | None:
    """From the words that follow `artisan`."""
    positional: list[Word] = []
    options = {}
    pending = [word for word in reversed(words) if word.written.strip(b"[],")]
    while pending:
        word = pending.pop()
        if not word.text.startswith("-"):
            positional.append(word)
            continue
        name, equals, value = word.text.lstrip("-").partition("=")
        at = word.inner
        if not equals and name in _WITH_VALUES and pending and not pending[-1].text.startswith("-"):
            following = pending.pop()
            value, at = following.text, Span(at.file, at.start, following.inner.end)
        options[name] = Option(known_value(name, value), at)
    if not positional or "help" in options:
        return None
    arguments = tuple(known_value("", word.text) for word in positional[1:])
    return Command(positional[0].text, positional[0].inner, runner, arguments, options)


def known_value(name: str, value: str) -> str | None:
    return None if re.search(r"[$%{]", value) or is_secret(name, value) else value


def _is_captured(code: bytes, offset: int) -> bool:
    """Whether the line of a command may keep its output."""
    before, after = code[code.rfind(b"\n", 0, offset) + 1 : offset], code[offset:]
    return bool(
        re.search(rb"[$<]\(|`", before) or re.match(rb"(?:\\\r?\n|[^\n;&])*?(?:[>)`]|&>|(?<!\|)\|(?!\|))", after)
    )


def _is_started(before: list[Word], artisan: Word) -> bool:
    """With nothing before it, it is a function of the script, or follows an entry point."""
    if not before or "/" in artisan.text or "$" in artisan.text:
        return True
    return any(re.fullmatch(_PHP, word.text) for word in before[-6:])


def _is_code(before: list[Word], string: Word) -> bool:
    """Whether a quoted string is run: it stands alone, as in JSON or YAML, or follows the likes of `sh -c`."""
    is_alone = string.written.lstrip(b"[").startswith((b'"', b"'")) and not any(word.text for word in before)
    return is_alone or any(re.fullmatch(_RUNS_STRING, word.text) for word in (*before, string))
