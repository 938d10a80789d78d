"""SplFileInfo."""

from __future__ import annotations

from collections.abc import Callable

from auditor.php.evaluation.call import Call
from auditor.php.library import filesystem
from auditor.php.library.lifting import lift
from auditor.php.values import Value, traced
from auditor.php.values.objects import Object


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
        info.properties.update(path=traced(path, (call.at,)), isdir=is_folder, isfile=not is_folder, isreadable=True)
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
        if name in ("isdir", "isfile", "isreadable") and name in self.properties:
            return self.get(name)
        if (function := self.OF_PATH.get(name)) is None:
            return super().missing_method(call)
        return lift(function)(call.with_arguments(self.get("path"), *call.args))


MODELS = (FileInfo,)
