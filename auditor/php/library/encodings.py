"""JSON, base64 and hashes."""

from __future__ import annotations

import binascii
import re

import msgspec

from auditor.php.evaluation.call import Call
from auditor.php.library.arrays import php_array_is_list
from auditor.php.library.lifting import Known, Option, known_text
from auditor.php.values import Array, Value, origin_of, traced
from auditor.php.values.convert import check_length, fit, to_key_of_name
from auditor.php.values.objects import Object
from auditor.php.values.secrets import concealed, held_by, opened

_AS_ARRAY, _PLAIN_SLASHES, _PRETTY, _PLAIN_UNICODE, _THROWS = 1, 64, 128, 256, 1 << 22


def php_json_decode(
    call: Call, json: Option, associative: bool | None = None, depth: int = 512, flags: int = 0
) -> Value:
    holder, json = held_by(json), known_text(opened(json))
    if flags & ~(_AS_ARRAY | _THROWS) or depth < min(512, json.count("[") + json.count("{") + 1):
        raise ValueError
    origin = (*origin_of(json), call.at)

    def value_of(data: object, name: str) -> Value:
        call.vm.spend(1)
        if isinstance(data, list):
            return Array.of(value_of(item, f"{name}.{index}") for index, item in enumerate(data))
        if not isinstance(data, dict):
            assert data is None or isinstance(data, str | int | float)
            scalar = traced(data, origin) if isinstance(data, str) else data if data is None else fit(data)
            return concealed(name.lstrip("."), scalar, call.at)
        if flags & _AS_ARRAY if associative is None else associative:
            return Array({to_key_of_name(key): value_of(item, f"{name}.{key}") for key, item in data.items()})
        plain = Object(call.vm)
        plain.properties = {key: value_of(item, f"{name}.{key}") for key, item in data.items()}
        return plain

    try:
        return value_of(msgspec.json.decode(json.encode()), holder)
    except msgspec.DecodeError:
        if re.search("(?i)true|false|null", re.sub("true|false|null", "", json)):
            raise ValueError from None  # some builds of PHP take these words in any case
        if flags & _THROWS:
            call.vm.throw(call.vm.instantiate(call.vm.classes.get("JsonException"), call.with_arguments()), call.at)
        return None


def php_json_encode(call: Call, value: Known, flags: int = 0) -> str:
    import json

    if flags & ~(_PLAIN_SLASHES | _PRETTY | _PLAIN_UNICODE | _THROWS):
        raise ValueError

    def data_of(item: Value) -> object:
        call.vm.spend(1 + (len(item) >> 8 if isinstance(item, str) else 0))
        if isinstance(item, Array) and php_array_is_list(item):
            return list(map(data_of, item.values()))
        if isinstance(item, Array):
            return {key: data_of(entry) for key, entry in item.entries.items()}
        if isinstance(item, Object):
            raise ValueError
        return int(item) if isinstance(item, float) and item.is_integer() and abs(item) < 1e15 else item

    indent, separators = (4, None) if flags & _PRETTY else (None, (",", ":"))
    escapes = not flags & _PLAIN_UNICODE
    text = json.dumps(data_of(value), ensure_ascii=escapes, allow_nan=False, indent=indent, separators=separators)
    check_length(len(text))
    return text if flags & _PLAIN_SLASHES else text.replace("/", "\\/")


def php_base64_encode(string: str) -> str:
    return binascii.b2a_base64(string.encode(), newline=False).decode()


def php_base64_decode(string: str, strict: bool = False) -> str | bool:
    if strict and re.search(r"[^A-Za-z0-9+/=\s]", string):
        return False
    if not re.fullmatch("[A-Za-z0-9+/]*", letters := string.rstrip("=")) or (letters != string and len(string) % 4):
        raise ValueError
    return binascii.a2b_base64(letters + "==").decode()


def php_bin2hex(string: str) -> str:
    return string.encode().hex()


def php_crc32(string: str) -> int:
    return binascii.crc32(string.encode())


def php_hash(algo: str, data: str) -> str:
    import hashlib

    if algo.lower() == "crc32b":
        return f"{php_crc32(data):08x}"
    return hashlib.new(algo.lower(), data.encode(), usedforsecurity=False).hexdigest()


def php_md5(string: str) -> str:
    return php_hash("md5", string)


def php_sha1(string: str) -> str:
    return php_hash("sha1", string)


def php_hash_hmac(algo: str, data: str, key: str, binary: bool = False) -> str:
    import hmac

    if binary:
        raise ValueError
    return hmac.new(key.encode(), data.encode(), algo.lower()).hexdigest()


def php_hash_equals(known_string: str, user_string: str) -> bool:
    return known_string == user_string


def _traced_only(*values: Known) -> str:
    """We do not work out the result, but it depends on the arguments alone, so a key keeps its parts."""
    raise ValueError


php_hex2bin = php_hexdec = php_htmlspecialchars = php_http_build_query = php_iconv = php_inet_ntop = _traced_only
php_inet_pton = php_mb_convert_encoding = php_serialize = php_strip_tags = _traced_only
