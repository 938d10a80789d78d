"""Laravel's Filesystem, its File facade, and Symfony's Finder."""

from __future__ import annotations

import math

from auditor.php.evaluation.call import Call
from auditor.php.evaluation.paths import Frame
from auditor.php.library import filesystem
from auditor.php.library.classes.file_info import FileInfo
from auditor.php.library.lifting import items_of, known_bool, known_text, lift, native_methods
from auditor.php.library.strings import texts
from auditor.php.values import Array, Key, Value
from auditor.php.values.objects import Object
from auditor.php.values.operators import BINARY
from auditor.source.span import Span


class FoundFile(FileInfo):
    NAME = "Symfony\\Component\\Finder\\SplFileInfo"
    PARENT = FileInfo.NAME

    def php_get_relative_pathname(self, call: Call) -> Value:
        return self.get("relative")

    def php_get_relative_path(self, call: Call) -> Value:
        return known_text(self.get("relative")).rpartition("/")[0]

    def php_get_filename_without_extension(self, call: Call) -> Value:
        return php_name(known_text(self.get("relative")))

    def php_get_contents(self, call: Call) -> Value:
        return call.vm.call("file_get_contents", call.at, self.get("path"))


def _found(call: Call, folder: str, depth: float, *, hidden: bool = False) -> list[tuple[str, bool, FileInfo]]:
    """Each entry's relative path, whether it is a folder, and its object, in order of path."""
    if not filesystem.php_is_dir(call, folder):
        call.vm.throw(
            call.vm.instantiate(call.vm.classes.get("InvalidArgumentException"), call.with_arguments()), call.at
        )
    found = []
    for relative, is_folder in sorted(filesystem.walk(call, folder, depth)):
        if hidden or "/." not in f"/{relative}":
            info = FoundFile.listed(call, f"{folder.rstrip('/')}/{relative}", is_folder=is_folder)
            info.properties["relative"] = relative
            found.append((relative, is_folder, info))
    return found


def php_files(call: Call, directory: str, hidden: bool = False) -> Array:
    return Array.of(info for _, is_folder, info in _found(call, directory, 0, hidden=hidden) if not is_folder)


def php_all_files(call: Call, directory: str, hidden: bool = False) -> Array:
    return Array.of(info for _, is_folder, info in _found(call, directory, math.inf, hidden=hidden) if not is_folder)


def php_directories(call: Call, directory: str) -> Array:
    return Array.of(info.get("path") for _, is_folder, info in _found(call, directory, 0) if is_folder)


def php_missing(call: Call, path: str) -> bool:
    return not filesystem.php_file_exists(call, path)


def php_name(path: str) -> Value:
    return str(filesystem.php_pathinfo(path, 8))


def php_extension(path: str) -> Value:
    return str(filesystem.php_pathinfo(path, 4))


def php_json(call: Call, path: str, flags: Value = 0) -> Value:
    return call.vm.call("json_decode", call.at, php_get(call, path), True, 512, flags)


def php_get_require(call: Call, path: Value) -> Value:
    return call.vm.files.include(path, call.at, Frame(call.vm, {}))


def php_require_once(call: Call, path: Value) -> Value:
    return call.vm.files.include(path, call.at, Frame(call.vm, {}), once=True)


def php_get(call: Call, path: str) -> Value:
    if (content := filesystem.php_file_get_contents(call, path)) is False:
        missing = call.vm.classes.get("Illuminate\\Contracts\\Filesystem\\FileNotFoundException")
        call.vm.throw(call.vm.instantiate(missing, call.with_arguments()), call.at)
    return content


php_append = php_clean_directory = php_delete_directory = php_ensure_directory_exists = filesystem.writer(0)
php_make_directory = php_prepend = php_put = php_replace = filesystem.writer(0)
php_copy = php_copy_directory = php_link = filesystem.writer(1)
php_delete = php_move = php_move_directory = filesystem.writer(0, 1)
php_replace_in_file = filesystem.writer(2)
php_basename = filesystem.php_basename
php_dirname = filesystem.php_dirname
php_exists = php_is_readable = filesystem.php_file_exists
php_glob = filesystem.php_glob
php_is_directory = filesystem.php_is_dir
php_is_file = filesystem.php_is_file


class Filesystem(Object):
    NAME = "Illuminate\\Filesystem\\Filesystem"
    METHODS = native_methods(globals())


class FileFacade(Filesystem):
    NAME = "Illuminate\\Support\\Facades\\File"


def name_fits(call: Call, pattern: str, name: str) -> bool:
    if pattern[:1] in "/#~" and pattern.rstrip("imsxu").endswith(pattern[:1]):
        return known_bool(call.vm.call("preg_match", call.at, pattern, name))
    return any(filesystem.php_fnmatch(plain, name) for plain in filesystem.without_braces(pattern))


def _depth_fits(condition: str, depth: int) -> bool:
    symbol = condition.rstrip("0123456789")
    if (operator := BINARY.get(symbol.strip() or "==")) is None:
        raise ValueError
    return operator(depth, int(condition[len(symbol) :])) is True


def _search(call: Call, finder: Value) -> dict[Key, FileInfo]:
    assert isinstance(finder, Finder)

    def given(setting: str) -> list[str]:
        return texts(finder.get(setting))

    def wanted(relative: str, is_folder: bool) -> bool:
        name = filesystem.php_basename(relative)
        return (
            finder.get("folders") in (None, is_folder)
            and all(_depth_fits(condition, relative.count("/")) for condition in given("depth"))
            and (not given("name") or any(name_fits(call, pattern, name) for pattern in given("name")))
            and not any(name_fits(call, pattern, name) for pattern in given("notname"))
            and not any(f"/{skipped}/" in f"/{relative}" + "/" * is_folder for skipped in given("exclude"))
        )

    folders = [f for pattern in given("in") for f in texts(filesystem.php_glob(call, pattern.rstrip("/"))) or [pattern]]
    found = (entry for folder in folders for entry in _found(call, folder, math.inf))
    return {known_text(info): info for relative, is_folder, info in found if wanted(relative, is_folder)}


class Finder(Object):
    NAME = "Symfony\\Component\\Finder\\Finder"
    INTERFACES = ("Countable", "IteratorAggregate", "Traversable")
    DEFAULTS = dict.fromkeys(("depth", "exclude", "in", "name", "notname"), Array({}))
    _NO_EFFECT = ("followlinks", "ignoreunreadabledirs", "ignorevcs", "sortbyname")

    @staticmethod
    def php_create(call: Call) -> Value:
        return Finder(call.vm)

    def php_get_iterator(self, call: Call) -> Value:
        return self.elements(call.at)

    def php_count(self, call: Call) -> Value:
        return call.vm.call("count", call.at, self.elements(call.at))

    def elements(self, at: Span) -> Value:
        return lift(_search)(Call(self.vm, "Finder", at, [self]))

    def missing_method(self, call: Call) -> Value:
        name = call.name.lower()
        if name in self.DEFAULTS:
            added = [item for given in call.all_arguments() for item in items_of(call, given).values()]
            self.set(name, call.vm.call("array_merge", call.at, self.get(name), Array.of(added)))
        elif name in ("files", "directories"):
            self.set("folders", name == "directories")
        elif name not in self._NO_EFFECT and (name != "ignoredotfiles" or call.arg(0, name) is not True):
            self.set("in", call.unknown("Finder"))
            return call.unfollowed("Finder")
        return self


MODELS = (FileFacade, Filesystem, Finder)
