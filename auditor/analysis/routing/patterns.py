"""The paths and hosts that a route matches, as Symfony's route compiler works them out."""

import re
from collections.abc import Callable
from functools import cached_property, lru_cache

from auditor.model.access import PARAMETER
from auditor.model.marks import HOLE
from auditor.model.wiring import ANY_PARAMETER, Constraints

_SEPARATORS = "/,;.:-_~+*=@|"
_PARAMETER = re.compile(r"\{(\w+)(\??)\}")
_CLASS = r"(?:\[\^?(?:[^\][\\]|\\[^a-zA-Z0-9]|\\[dws])++\]|\\[dw])"
_RUN = re.compile(rf"{_CLASS}\+")
# These cannot backtrack much, and mean the same to PCRE and to Python.
_PLAIN = re.compile(
    rf"\.[*+]|[\w|-]++|(?:{_CLASS}(?:\{{\d{{1,3}}\}})?|-)*(?:{_CLASS}(?:[*+]|\{{\d{{1,3}},\d{{0,3}}\}}))?"
)
_ALPHABET = "".join(map(chr, range(128))) + "\xe9\u0663\u2003\u20ac"  # with one of each kind of other character
_MAX_PATTERN = 1_000
_MAX_SECONDS = 0.05

Segment = tuple[str, tuple[str | None, ...]]  # its text with `{}` for each parameter, and their patterns


class Pattern:
    """A URI, or with `separator` a dot, a domain. A parameter with no constraint has the empty pattern."""

    def __init__(self, text: str, constraints: Constraints, separator: str = "/") -> None:
        self.text, self._separator = text.strip("/"), separator
        self.is_static = "{" not in text
        self.constraints = constraints
        self.is_known = self.is_static or not re.search(r"[{}]", _PARAMETER.sub("", text))

    def _pattern(self, name: str) -> str | None:
        written = None if ANY_PARAMETER in self.constraints else self.constraints.get(name, "")
        if not written:
            return written
        bare = re.sub(r"\A(?:\^|\\A)|(?:\$|\\z)\Z", "", written)
        return bare[1:-1] if re.fullmatch(r"\([^()?]*\)", bare) else bare

    @cached_property
    def segments(self) -> list[Segment]:
        pieces = self.text.split(self._separator) if self.text else []
        if self.is_static:
            return [(piece, ()) for piece in pieces]
        return [
            (_PARAMETER.sub("{}", piece), tuple(self._pattern(name) for name, _ in _PARAMETER.findall(piece)))
            for piece in pieces
        ]

    @cached_property
    def lengths(self) -> range:
        """How many segments a path can have, since those at the end may be optional."""
        pieces, required = self.text.split(self._separator), len(self.segments)
        while required and re.fullmatch(r"\{\w+\?\}", pieces[required - 1]):
            required -= 1
        return range(required, len(self.segments) + 1)

    @cached_property
    def fixed(self) -> int:
        """How many segments come before the first that may take more than one of a path's, or none."""
        loose = (index for index, each in enumerate(self.segments) if not all(map(_stays_in_segment, each[1])))
        partly_optional = re.search(r"[^/]\{\w+\?\}$|\?\}[^/]", self.text)
        start = self.text.count("/", 0, self.text.find("?}")) if partly_optional else len(self.segments)
        return min(next(loose, start), start)

    def matches(self, subject: str) -> bool:
        """False too where we cannot tell. `subject` lacks a path's first slash."""
        return self._exactly(subject) is True

    def fits(self, subject: str) -> bool | None:
        """None if it depends on something that is not known."""
        if (exactly := self._exactly(subject)) is not None:
            return exactly
        return False if any(each._exactly(subject) is False for each in self._widest) else None

    def resembles(self, subject: str) -> bool:
        """Whether it fits if each thing that is not known stands for one segment, as most do."""
        answers = (each._exactly(subject) for each in (self, *self._likeliest))
        return next((answer for answer in answers if answer is not None), False)

    def misfits(self, subject: str) -> list[str]:
        """The parameters whose constraint alone keeps it from matching."""
        names = (name for name, _ in _PARAMETER.findall(self.text) if self.constraints.get(name))
        return [name for name in names if self._with({name: ""}).matches(subject)]

    def _exactly(self, subject: str) -> bool | None:
        is_path = self._separator == "/"
        if self.is_static:
            return subject == self.text if is_path else subject.lower() == self.text.lower()
        if is_path and not subject.startswith(self.text.partition("{")[0][:-1]):
            return False
        try:
            return self._test and self._test(f"/{subject}" if is_path else subject)
        except TimeoutError:
            self._test = None
            return None

    @cached_property
    def _widest(self) -> tuple["Pattern", ...]:
        """Without the constraints that are not known, and without any. A hole may be empty, and leave no segment."""
        text = re.sub(r"(?<![^/])\{\?\}/|/\{\?\}$", HOLE, self.text)
        known = self._filled(text, ".*", ".+")
        return known, known._with(dict.fromkeys(known.constraints, ".*"))

    @cached_property
    def _likeliest(self) -> tuple["Pattern", ...]:
        usual = "" if self._separator == "/" else ".+"
        known = self._filled(self.text, usual, usual)
        return known, known._with(dict.fromkeys(known.constraints, usual))

    def _filled(self, text: str, hole: str, unknown: str) -> "Pattern":
        """With a parameter for each hole and each mark, and these patterns for what is not known."""
        filled: Constraints = {}

        def fill(found: re.Match[str]) -> str:
            name, own = f"p{len(filled)}", _PARAMETER.fullmatch(found[0])
            known = self._pattern(own[1]) if own else None
            filled[name] = hole if found[0] == HOLE else unknown if known is None else known
            return f"{{{name}{own[2] if own else ''}}}"

        return Pattern(re.sub(PARAMETER, fill, text), filled, self._separator)

    def _with(self, changed: Constraints) -> "Pattern":
        return Pattern(self.text, self.constraints | changed, self._separator)

    @cached_property
    def _test(self) -> Callable[[str], bool] | None:
        patterns = [pattern for _, some in self.segments for pattern in some]
        if not self.is_known or any(pattern is None or len(pattern) > _MAX_PATTERN for pattern in patterns):
            return None
        source = ("(?s)" if self._separator == "/" else "(?si)") + self._source()
        folded = (each for each in patterns if each and (self._separator != "/" or "(?i" in each))
        if any(re.search(r":(?:upper|lower):|\\[pP]\{L[lut]", each) for each in folded):
            return None  # releases of PCRE differ on whether these ignore case
        is_plain = all(len(some) < 2 for _, some in self.segments) and all(
            _PLAIN.fullmatch(each or "") for each in patterns
        )
        if is_plain and self.fixed >= len(self.segments) - 1:
            plain = _compiled(source)
            return plain and (lambda subject: plain.fullmatch(subject) is not None)
        import regex  # slow to import; it has PCRE's syntax, and takes a deadline

        if len(re.findall(r"\{\d", source)) > 8 or re.search(r"\{[\d,]*\d{3}|\)\{\d", source):
            return None  # counted repeats are written out
        try:
            compiled = regex.compile(source)
        except regex.error:
            return None
        return lambda subject: compiled.fullmatch(subject, timeout=_MAX_SECONDS) is not None

    def _source(self) -> str:
        is_path = self._separator == "/"
        text = f"/{self.text}" if is_path else self.text
        tokens: list[tuple[str, str | None, bool]] = []  # text, the pattern after it, and whether that is optional
        offset = 0
        for found in _PARAMETER.finditer(text):
            before, offset = text[offset : found.start()], found.end()
            lead = before[-1:] if before[-1:] in _SEPARATORS else ""
            if before != lead:
                tokens.append((before.removesuffix(lead), None, False))
            following = _PARAMETER.sub("", text[offset:])[:1]
            ends = self._separator + (following if following in _SEPARATORS and following != self._separator else "")
            tokens.append((lead, self._pattern(found[1]) or f"[^{re.escape(ends)}]+", is_path and bool(found[2])))
        if text[offset:]:
            tokens.append((text[offset:], None, False))
        source, may_end = "", True
        for index, (lead, pattern, optional) in reversed(list(enumerate(tokens))):
            may_end = may_end and optional
            lead, body = re.escape(lead), "" if pattern is None else f"(?:{pattern})"
            if may_end and index == 0:
                source = f"{lead}{body}?{source}"
            else:
                source = f"(?:{lead}{body}{source})?" if may_end else lead + body + source
        return source

    def covers(self, other: "Pattern", length: int) -> bool:
        """Whether this surely matches all that the first segments of another match."""
        theirs = other.segments[:length]
        if not (self._goes_by_segments or any(patterns for _, patterns in theirs)):
            return self.matches(self._separator.join(text for text, _ in theirs))
        is_loose = other.fixed < length
        for index, own in enumerate(self.segments[:length]):
            if index == len(self.segments) - 1 and own[0] == "{}" and own[1][0] in (".*", ".+"):
                return own[1][0] == ".*" or not is_loose or other.fixed > index
            if not _covers(own, theirs[index], self._separator):
                return False
        return length in self.lengths and self._optional_marks(length) >= other._optional_marks(length)

    @cached_property
    def _goes_by_segments(self) -> bool:
        """Then no expression need be compiled for the whole of it."""
        is_whole = all(text == "{}" or not patterns for text, patterns in self.segments)
        return is_whole and self._separator == "/" and self.fixed == len(self.segments)

    def _optional_marks(self, length: int) -> set[int]:
        """The segments that have an optional parameter beside other text."""
        pieces = self.text.split("/")[:length]
        return {index for index, piece in enumerate(pieces) if "?}" in piece and not _PARAMETER.fullmatch(piece)}


def _covers(own: Segment, theirs: Segment, separator: str) -> bool:
    if None in own[1]:
        return False
    if own == theirs:
        return True
    if own[0] != "{}":
        return False
    pattern = own[1][0] or ""
    if not pattern:
        return (
            all(map(_stays_in_segment, theirs[1]))
            and (separator == "/" or not any(theirs[1]))
            and not _may_be_empty(theirs)
        )
    if not theirs[1]:
        plain = _compiled(pattern) if _PLAIN.fullmatch(pattern) else None
        return plain is not None and plain.fullmatch(theirs[0]) is not None
    inner, outer = _characters(theirs[1][0] or "[^/]+"), _characters(pattern)
    return theirs[0] == "{}" and theirs[1][0] is not None and bool(inner) and inner <= outer


def _may_be_empty(segment: Segment) -> bool:
    tests = (_compiled(pattern) if pattern else None for pattern in segment[1])
    return not segment[0].replace("{}", "") and all(test and test.fullmatch("") for test in tests)


@lru_cache(maxsize=1024)
def _compiled(source: str) -> re.Pattern[str] | None:
    try:
        return None if re.search(r"--|&&|~~|\|\|", source) else re.compile(source)  # Python reserves these for sets
    except re.error:
        return None


@lru_cache(maxsize=1024)
def _characters(pattern: str) -> frozenset[str]:
    """Of a pattern that is one class repeated, else none."""
    compiled = _compiled(pattern) if _RUN.fullmatch(pattern) else None
    return frozenset(filter(compiled.fullmatch, _ALPHABET)) if compiled else frozenset()


@lru_cache(maxsize=1024)
def _stays_in_segment(pattern: str | None) -> bool:
    if pattern is None or len(pattern) > _MAX_PATTERN or pattern.startswith(".") or not _PLAIN.fullmatch(pattern):
        return False
    classes = [_compiled(each) for each in re.findall(_CLASS, pattern)]
    return all(each and not each.fullmatch("/") for each in classes)
