"""INI text of plain lines. Anything that PHP would expand or work out makes the result unknown."""

from __future__ import annotations

import re

from auditor.php.evaluation.call import Call
from auditor.php.library.lifting import Option, known_text
from auditor.php.values import Array, Key, Value, origin_of, traced
from auditor.php.values.convert import to_key_of_name
from auditor.php.values.secrets import concealed, held_by, opened

_NORMAL, _RAW, _TYPED = 0, 1, 2
_WORDS: dict[str, bool | None] = {
    **dict.fromkeys(("true", "on", "yes"), True),
    **dict.fromkeys(("false", "off", "no", "none"), False),
    "null": None,
}
_LINE = r"""(?xa) (?:
    \[ (?P<section> [\w.-]+ ) \]
  | (?P<name> [\w.-]+ ) (?: \[ (?P<index> [a-z0-9_.-]* ) \] )? [ \t]* = [ \t]*+
    (?: " (?P<quoted> [^"\\$]* ) " | (?P<bare> [\w.,:/*@+-]* ) )
)? [ \t]* (?: ;[^"]* )?"""


def php_parse_ini_string(
    call: Call, ini_string: Option, process_sections: bool = False, scanner_mode: int = 0
) -> Value:
    holder, ini_string = held_by(ini_string), known_text(opened(ini_string))
    if scanner_mode not in (_NORMAL, _RAW, _TYPED):
        raise ValueError
    top = section = Array({})
    for line in re.split("\r\n|[\r\n]", ini_string):
        call.vm.spend(1)
        if line.lstrip(" \t").startswith(";"):
            continue
        if (found := re.fullmatch(_LINE, line.strip(" \t"))) is None:
            raise ValueError
        if found["section"] and process_sections:
            top.put(to_key_of_name(found["section"]), section := Array({}))
        elif found["name"]:
            value = _bare(call, found["bare"], scanner_mode) if found["quoted"] is None else found["quoted"]
            value = traced(value, (*origin_of(ini_string), call.at)) if isinstance(value, str) else value
            _put(section, _key(found["name"]), found["index"], value)
    return concealed(holder, top, call.at)


def _key(name: str) -> Key:
    if name.lower() in _WORDS:
        raise ValueError
    return to_key_of_name(name)


def _put(section: Array, name: Key, index: str | None, value: Value) -> None:
    if index is None:
        section.put(name, value)
        return
    if not isinstance(listed := section.get(name), Array):
        section.put(name, listed := Array({}))
    if index:
        listed.put(_key(index), value)
    else:
        listed.append(value)


def _bare(call: Call, text: str, mode: int) -> Value:
    if mode == _RAW:
        return text
    if text.lower() in _WORDS:
        meaning = _WORDS[text.lower()]
        return meaning if mode == _TYPED else "1" if meaning else ""
    if re.fullmatch("[A-Z][A-Z0-9]*_[A-Z0-9_]*", text) or text in call.vm.symbols.constants:
        return call.unknown()  # the name of a constant stands for its value
    if mode == _TYPED and re.fullmatch("-?[0-9.]+", text):
        return int(text) if re.fullmatch("0|-?[1-9][0-9]{0,17}", text) else call.unknown()
    return text


def php_parse_ini_file(call: Call, filename: Value, process_sections: Value = False, scanner_mode: Value = 0) -> Value:
    content = call.vm.call("file_get_contents", call.at, filename)
    if content is False:
        return False
    return call.vm.call("parse_ini_string", call.at, content, process_sections, scanner_mode)
