"""SplFileInfo, and the iterators over arrays and folders."""

from __future__ import annotations

import math
from collections.abc import Callable

from auditor.php.call import Call
from auditor.php.library import filesystem
from auditor.php.library.lifting import lift
from auditor.php.objects import Object
from auditor.php.values import Array, Value, traced
from auditor.source.span import Span

_AS_PATHNAME, _KEY_AS_FILENAME, _SKIP_DOTS = 32, 256, 4096


def _extension(path: str) -> str:
    return str(filesystem.php_pathinfo(path, 4))


def _is_dot(path: str) -> bool:
    return path.endswith(("/.", "/.."))


class FileInfo(Object):
    NAME = "SplFileInfo"
    OF_PATH: dict[str, Callable[..., object]] = {  # noqa: RUF012
        "getbasename": filesystem.php_basename,
        "getextension": _extension,
        "getfilename": filesystem.php_basename,
        "getpath": filesystem.php_dirname,
        "getrealpath": filesystem.php_realpath,
        "isdir": filesystem.php_is_dir,
        "isdot": _is_dot,
        "isfile": filesystem.php_is_file,
        "isreadable": filesystem.php_is_readable,
    }

    @classmethod
    def listed(cls, call: Call, path: str, *, is_folder: bool) -> FileInfo:
        """A file that was found in a folder, and so is known to exist."""
        info = cls(call.vm)
        info.properties.update(path=traced(path, (call.at,)), isdir=is_folder, isfile=not is_folder)
        return info

    def php_construct(self, call: Call) -> Value:
        self.set("path", call.arg(0, "filename"))
        return None

    def php_get_pathname(self, call: Call) -> Value:
        return self.get("path")

    def as_text(self) -> Value:
        return self.get("path")

    def missing_method(self, call: Call) -> Value:
        name = call.name.lower()
        if name in ("isdir", "isfile") and name in self.properties:
            return self.get(name)
        if (function := self.OF_PATH.get(name)) is None:
            return super().missing_method(call)
        return lift(function)(call.with_arguments(self.get("path"), *call.args))


class ArrayIterator(Object):
    NAME = "ArrayIterator"
    INTERFACES = ("Iterator", "Traversable", "Countable")

    def php_construct(self, call: Call) -> Value:
        self.set("storage", call.arg(0, "array", Array({})))
        return None

    def elements(self, at: Span) -> Value:
        return self.get("storage")


def _listing(call: Call, folder: str, flags: int, depth: float, with_folders: bool) -> Array:
    if not filesystem.php_is_dir(call, folder):
        raise ValueError
    found = [] if flags & _SKIP_DOTS else [(".", True), ("..", True)]
    found += (entry for entry in filesystem.walk(call, folder, depth) if with_folders or not entry[1])
    listing = Array({})
    for name, is_folder in found:
        path = f"{folder.removesuffix('/')}/{name}"
        key = filesystem.php_basename(path) if flags & _KEY_AS_FILENAME else path
        listing.put(key, path if flags & _AS_PATHNAME else FileInfo.listed(call, path, is_folder=is_folder))
    return listing


class DirectoryIterator(Object):
    NAME = "DirectoryIterator"
    INTERFACES = ("Iterator", "Traversable")
    FLAGS = 0

    def php_construct(self, call: Call) -> Value:
        self.set("folder", call.arg(0, "directory"))
        self.set("flags", call.arg(1, "flags", self.FLAGS))
        return None

    def listing(self, at: Span, depth: float, with_folders: Value) -> Value:
        return lift(_listing)(
            Call(self.vm, self.NAME, at, [self.get("folder"), self.get("flags"), depth, with_folders])
        )

    def elements(self, at: Span) -> Value:
        return self.listing(at, 0, with_folders=True)


class FilesystemIterator(DirectoryIterator):
    NAME = "FilesystemIterator"
    PARENT = DirectoryIterator.NAME
    FLAGS = _SKIP_DOTS
    CONSTANTS = {  # noqa: RUF012
        "CURRENT_AS_FILEINFO": 0,
        "CURRENT_AS_PATHNAME": _AS_PATHNAME,
        "FOLLOW_SYMLINKS": 16384,
        "KEY_AS_FILENAME": _KEY_AS_FILENAME,
        "KEY_AS_PATHNAME": 0,
        "SKIP_DOTS": _SKIP_DOTS,
        "UNIX_PATHS": 8192,
    }


class RecursiveDirectoryIterator(FilesystemIterator):
    NAME = "RecursiveDirectoryIterator"
    PARENT = FilesystemIterator.NAME
    FLAGS = 0


class RecursiveIteratorIterator(Object):
    NAME = "RecursiveIteratorIterator"
    INTERFACES = ("Iterator", "Traversable")
    CONSTANTS = {"LEAVES_ONLY": 0, "SELF_FIRST": 1, "CHILD_FIRST": 2}  # noqa: RUF012

    def php_construct(self, call: Call) -> Value:
        self.set("inner", call.arg(0, "iterator"))
        self.set("mode", call.arg(1, "mode", 0))
        return None

    def elements(self, at: Span) -> Value:
        inner = self.get("inner")
        return (
            inner.listing(at, math.inf, self.get("mode"))
            if isinstance(inner, DirectoryIterator)
            else super().elements(at)
        )


MODELS = (
    ArrayIterator,
    DirectoryIterator,
    FileInfo,
    FilesystemIterator,
    RecursiveDirectoryIterator,
    RecursiveIteratorIterator,
)
