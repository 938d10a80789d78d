"""Settings for a terminal: a table with a column for each environment, and the lines behind each value."""

from collections.abc import Iterator, Sequence
from math import ceil
from string import ascii_uppercase

from auditor.findings.result import AuditedApp, Result
from auditor.model.environment import Environment
from auditor.model.settings import Setting
from auditor.report import setting_rows
from auditor.report.formats.text import TextReport
from auditor.report.setting_rows import is_unknown, shown_value
from auditor.report.terminal import Terminal, cells
from auditor.wording import plural

needs = setting_rows.needs

_MAX_KEY_WIDTH = 30
_MAX_COLUMNS = 8  # more environments get another table
_KEY_TO_MARKS = "* differs, ? is unknown. A lone value holds in all; secrets are not compared."


def render(result: Result, keys: Sequence[str], terminal: Terminal) -> bytes:
    lines = [line for app in result.apps for line in _Listing(result, app, keys, terminal).lines()]
    return terminal.encode([*lines, *TextReport(result, terminal).caveats()])


class _Listing:
    def __init__(self, result: Result, app: AuditedApp, keys: Sequence[str], terminal: Terminal) -> None:
        self._result, self._app, self._terminal = result, app, terminal
        self._environments = [site.environment for site in app.sites]
        self._rows = setting_rows.table(app, keys)
        longest = max((cells(terminal.show(key)) for key in self._rows), default=0)
        self._left = min(longest, _MAX_KEY_WIDTH, terminal.width // 3) + 4

    def lines(self) -> Iterator[str]:
        app, count = self._app, len(self._environments)
        title = f"{app.root}: " if app.root else ""
        title += f"Laravel {app.sites[0].app.release.text}"
        if count == 1:
            only = self._environments[0]
            yield from self._terminal.wrap(f"{title}, in {only.name} ({self._purpose(only)})", "", "  ")
            yield ""
            yield from self._list()
        else:
            yield from self._terminal.wrap(f"{title}, {plural(count, 'environment')}", "", "  ")
            yield from self._legend()
            size = ceil(count / ceil(count / _MAX_COLUMNS))
            for start in range(0, count, size):
                yield from self._table(range(start, min(start + size, count)))
            yield from ("", *self._terminal.wrap(_KEY_TO_MARKS), "")
            yield from self._origins()
        yield ""

    def _list(self) -> Iterator[str]:
        for key, [setting] in self._rows.items():
            yield from self._beside(key, self._wrapped(shown_value(setting), self._left), differs=False)
            if setting is not None:
                yield from self._dim(self._wrapped(self._origin(setting, self._environments[0]), self._left))

    def _legend(self) -> Iterator[str]:
        for number, environment in enumerate(self._environments, 1):
            yield from self._terminal.wrap(f"{environment.name}: {self._purpose(environment)}", f"{number:3}  ")

    def _table(self, columns: range) -> Iterator[str]:
        width = min((self._terminal.width - self._left + 1) // len(columns), 24)
        heading = "".join(f"{column + 1:<{width}}" for column in columns)
        yield from ("", self._terminal.paint(f"{'  KEY':{self._left}}{heading}".rstrip(), "bold"))
        for key, row in self._rows.items():
            if setting_rows.differ(row):
                yield from self._beside(key, self._columns([row[column] for column in columns], width), differs=True)
            else:
                yield from self._beside(key, self._wrapped(shown_value(row[0]), self._left), differs=False)

    def _columns(self, row: setting_rows.Row, width: int) -> list[str]:
        """A value that is too long for its column is a letter there, and is written out below."""
        values = ["?" if is_unknown(setting) else self._terminal.show(shown_value(setting)) for setting in row]
        too_long = dict.fromkeys(value for value in values if cells(value) >= width)
        letters = {value: f"({letter})" for value, letter in zip(too_long, ascii_uppercase, strict=False)}
        shown = (letters.get(value, value) for value in values)
        lines = [" " * self._left + "".join(each + " " * (width - cells(each)) for each in shown).rstrip()]
        for value, letter in letters.items():
            lines += self._wrapped(value, self._left, f"{letter} ")
        return lines

    def _beside(self, key: str, lines: list[str], differs: bool) -> list[str]:
        """The key goes in the margin of the first line, or above it if it is too long."""
        terminal = self._terminal
        *above, last = self._wrapped(key, 0, "* " if differs else "  ")
        styles = ("bold", "yellow") if differs else ()
        if cells(last) >= self._left:
            return [*(terminal.paint(line, *styles) for line in (*above, last)), *lines]
        return [*above, terminal.paint(last, *styles) + lines[0][cells(last) :], *lines[1:]]

    def _origins(self) -> Iterator[str]:
        yield self._terminal.paint("Where each value comes from", "bold")
        for key, row in self._rows.items():
            groups: dict[str, list[int]] = {}
            for number, (setting, environment) in enumerate(zip(row, self._environments, strict=True), 1):
                if setting is not None:
                    why = f"; {shown_value(setting)}" if is_unknown(setting) and setting_rows.differ(row) else ""
                    groups.setdefault(self._origin(setting, environment) + why, []).append(number)
            if len(groups) == 1:
                yield from self._beside(key, self._wrapped(next(iter(groups)), self._left), differs=False)
                continue
            yield from self._wrapped(key, 2)
            for origin, numbers in groups.items():
                yield from self._wrapped(origin, 4, f"{_ranges(numbers):4} ")

    def _origin(self, setting: Setting, environment: Environment) -> str:
        return " > ".join(setting_rows.origin(setting, environment, self._result.places, self._result.folder))

    def _purpose(self, environment: Environment) -> str:
        return setting_rows.purpose(environment, self._result.places, self._result.folder)

    def _wrapped(self, text: str, indent: int, lead: str = "") -> list[str]:
        """Unlike `Terminal.wrap`, this also breaks a word that is longer than a line."""
        first = " " * indent + lead
        room = max(self._terminal.width - len(first), 16)
        lines = (line[len(first) :] for line in self._terminal.wrap(text, first))
        pieces = [line[start : start + room] for line in lines for start in range(0, len(line) or 1, room)]
        return [first + pieces[0], *(" " * len(first) + piece for piece in pieces[1:])]

    def _dim(self, lines: list[str]) -> Iterator[str]:
        return (self._terminal.paint(line, "dim") for line in lines)


def _ranges(numbers: list[int]) -> str:
    """Such as "1-3,5"."""
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][-1] == number - 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    return ",".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
