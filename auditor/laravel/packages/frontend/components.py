"""The app's Livewire components, the names that they go by, and the methods that a client can call."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property

from auditor.laravel.framework.routing.route import DeclaredRoute
from auditor.laravel.packages.frontend.mounted import Mounted, MountedClass, own_parts
from auditor.laravel.packages.frontend.single_files import VOLT_COMPONENT, declared_in
from auditor.laravel.packages.frontend.volt import NamedPages
from auditor.laravel.project.sources import php_files
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.vocabulary import Vocabulary
from auditor.php.evaluation.classes import PhpClass
from auditor.php.evaluation.functions import Function, Method
from auditor.php.syntax.source_file import SourceFile
from auditor.php.values import Value
from auditor.source.paths import join
from auditor.source.span import Span
from auditor.source.tree import Tree

_VIEWS = "resources/views"
_BASES = ("Livewire\\Component", VOLT_COMPONENT)
_CLASS_FOLDERS = ("app/Livewire", "app/Http/Livewire")
_VIEW_FOLDERS = ("livewire", "pages", "components")
_UPDATES = ("HandleRequests@handleUpdate", "HttpConnectionHandler@__invoke")
_COMMENTS = re.compile(rb"\{\{--.*?(?:--\}\}|\Z)", re.DOTALL)
_TAG = re.compile(
    rb"""(?:<livewire:|(?:@livewire\(|component(?<!\wcomponent)['"]?\s*[:=])\s*['"]?)(?:pages::)?\\?([\w.\\-]+)"""
)
_PERSISTS = (Vocabulary("addpersistentmiddleware setpersistentmiddleware"), Vocabulary("*throttl* *limit*"))
_NO_ACTIONS = Vocabulary("""
    __* mount* boot* hydrate* dehydrate* render* exception rules messages validationattributes with placeholder
    *property getlisteners
""")


class AppComponent:
    def __init__(self, laravel: Context, cls: PhpClass, name: str, at: Span) -> None:
        self._laravel = laravel
        self.cls = cls
        self.name = name  # as a view has it: auth.sign-in
        self.at = at
        self.pages: list[DeclaredRoute] = []  # the routes that are declared for it

    @cached_property
    def _mounted(self) -> MountedClass:
        return MountedClass(self.cls)

    @cached_property
    def actions(self) -> dict[str, Function]:
        names = (name for part in own_parts(self.cls) if part.body for name in part.body.members.methods)
        methods = {name: self.cls.method(name) for name in names if name not in _NO_ACTIONS}
        own = {name: method.function for name, method in methods.items() if isinstance(method, Method)}
        return {name: function for name, function in own.items() if _is_action(function)}

    @property
    def helpers(self) -> set[str]:
        """The classes of its public properties, and those that it is given for each request."""
        boot = self._mounted.method("boot")
        given = (each.class_name for each in boot.function.parameters) if isinstance(boot, Method) else ()
        return set(filter(None, (*given, *(each.holds for each in self._mounted.public.values()))))

    def call(self, action: str) -> Value:
        return Mounted(self._laravel, self._mounted, self.actions[action].at).act(action)


def _php_files(tree: Tree, folder: str) -> list[str]:
    return list(php_files(tree, folder))


def _is_action(function: Function) -> bool:
    """Not one that describes a form or a table to Filament."""
    describes = any((each.class_name or "").startswith("Filament\\") for each in function.parameters)
    return function.public and not (function.static or describes)


def _tags_in(view: SourceFile) -> list[str]:
    return [name.decode() for name in dict.fromkeys(_TAG.findall(_COMMENTS.sub(b"", view.lowered)))]


class Components:
    def __init__(self, laravel: Context, at: Span, *, in_views: bool) -> None:
        """Volt and Livewire 4 have components `in_views`."""
        self._laravel, self._at, self._in_views = laravel, at, in_views
        self._by_class: dict[PhpClass, AppComponent] = {}

    def find(self, pages: list[DeclaredRoute]) -> list[AppComponent]:
        """Those in the usual folders, and any other that one of these routes is declared for."""
        found = [*self._of_classes(), *(self._of_views() if self._in_views else ())]
        by_name, named = {each.name: each for each in found}, self._laravel.shared(NamedPages).components
        for route in pages:
            invoked = route.action[0] if isinstance(route.action, tuple) and route.action[1] == "__invoke" else None
            name = named.get(route, invoked)
            if name and (component := by_name.get(name.removeprefix("pages::")) or self._of_class(name, name)):
                component.pages.append(route)
        return list(dict.fromkeys((*found, *self._by_class.values())))

    @staticmethod
    def takes_updates(route: DeclaredRoute) -> bool:
        return route.action_name.endswith(_UPDATES)

    def views_with(self, component: AppComponent) -> list[str]:
        """The names of the views that show it."""
        return [*self._shown_in.get(component.name.lower(), ()), *self._shown_in.get(component.cls.name.lower(), ())]

    @cached_property
    def repeats_throttles(self) -> bool:
        """Whether the app has a page's throttle run again for its updates."""
        files = (file for _, file in self._files("app/Providers") if file.mentions(_PERSISTS[0].letters))
        return any(all(any(names.uses(file.source, file.root)) for names in _PERSISTS) for file in files)

    @cached_property
    def _shown_in(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path, file in self._files(_VIEWS):
            for name in self._laravel.vm.files.codebase.once(_tags_in, file):
                found.setdefault(name, []).append(path.lower().replace("/", "."))
        return found

    def _files(self, folder: str) -> Iterator[tuple[str, SourceFile]]:
        """Each with its path in the folder, less the ending."""
        files, start = self._laravel.vm.files, join(self._laravel.folder, folder)
        for path in files.codebase.once(_php_files, files.tree, start):
            if (file := files.open(path, self._at)) is not None:
                yield path[len(start) + 1 :].removesuffix(".php").removesuffix(".blade"), file

    def _of_classes(self) -> Iterator[AppComponent]:
        for folder in _CLASS_FOLDERS:
            for path, file in self._files(folder):
                name = f"A{folder[1:]}/{path}".replace("/", "\\")
                is_loaded = self._laravel.vm.files.of_class(name) is file
                if is_loaded and (component := self._of_class(name, path)) is not None:
                    yield component

    def _of_class(self, name: str, path: str) -> AppComponent | None:
        """A page of Filament's is left to Filament's model."""
        cls = self._laravel.vm.classes.get(name)
        if cls not in self._by_class and cls.has_source and not cls.package and (heading := cls.heading):
            base = next((each.name for each in cls.ancestry if each.package or not each.has_source), None)
            if base in _BASES and not heading.abstract:
                kebab = re.sub(r"(?<=\w)(?=[A-Z])", "-", path).lower()
                self._by_class[cls] = AppComponent(self._laravel, cls, re.sub(r"[/\\]", ".", kebab), heading.at)
        return self._by_class.get(cls)

    def _of_views(self) -> Iterator[AppComponent]:
        vm = self._laravel.vm
        for folder in _VIEW_FOLDERS:
            for path, file in self._files(f"{_VIEWS}/{folder}"):
                if not (file.mentions((b"<?php",)) and file.mentions((b"livewire\\",))):
                    continue
                *steps, last = re.sub("\u26a1[\ufe0e\ufe0f]?", "", path).split("/")
                name = ".".join(steps if steps and last in ("index", steps[-1]) else (*steps, last))
                if (body := declared_in(file, name)) is not None and body.heading.parent in _BASES:
                    yield AppComponent(self._laravel, PhpClass(vm, name, body=body), name, body.heading.at)
