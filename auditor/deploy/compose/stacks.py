"""Compose files, merged into the stacks that `docker compose` would run."""

from collections.abc import Iterator
from posixpath import basename, dirname

from msgspec import Struct
from msgspec.structs import replace

from auditor.deploy import yaml_nodes
from auditor.deploy.compose.interpolation import Interpolation, load_env_file
from auditor.deploy.compose.service import Service, host_path, pairs
from auditor.deploy.discovery import is_compose_file
from auditor.deploy.dotenv.files import file_or_example
from auditor.deploy.text import Files, Malformed, words
from auditor.deploy.yaml_nodes import Node
from auditor.model.environment import Variable
from auditor.source.tree import join

MAX_SERVICES = 200
MAX_CHAIN = 8  # of `extends` and `include`

_BYTES_PER_VALUE = 16
_BASE_NAMES = ("compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml")  # in Compose's order
# A file with none of these has no service that is built, runs PHP, is configured or takes requests.
_SIGNS = (b"build", b"php", b"env", b"ports", b"include", b"extends", b"deploy", b"scale", b"labels", b"tunnel", b"\0")
_PROXIES = ("nginx", "caddy", "traefik", "haproxy", "httpd", "cloudflared")
_REPLACED_LISTS = ("command", "entrypoint")
_KEYED_LISTS = ("environment", "labels", "networks", "depends_on", "args")


class Stack(Struct, frozen=True):
    file: str  # the one that names its environments
    services: dict[str, Service]
    without: str | None = None  # the override file, when this is the base file alone


def stacks(files: Files, paths: list[str]) -> Iterator[Stack]:
    by_folder: dict[str, list[str]] = {}
    for path in filter(is_compose_file, paths):
        by_folder.setdefault(dirname(path), []).append(path)
    for folder, group in by_folder.items():
        yield from _Folder(files, folder).stacks(group)


class _Folder:
    """The Compose files of one folder, which share a base file and a `.env`."""

    def __init__(self, files: Files, folder: str) -> None:
        self._files = files
        self._folder = folder
        self._documents: dict[str, Node | None] = {}
        self._included: dict[str, Node | None] = {}
        self._variables: dict[str, Variable] | None = None

    def stacks(self, paths: list[str]) -> Iterator[Stack]:
        base_path = next((path for name in _BASE_NAMES if (path := join(self._folder, name)) in paths), None)
        overrides = [path for path in paths if base_path and words(basename(path))[-3:-1] == ["compose", "override"]]
        base = self._with_includes(base_path) if base_path else None
        variants = [path for path in paths if path != base_path and path not in overrides]
        if base_path and base:
            override = self._with_includes(overrides[0]) if overrides else None
            yield from self._stack(base_path, merge(base, override) if override else base)
            if override and not variants and not _is_partial(base):
                yield from self._stack(base_path, base, without=overrides[0])
        for path in variants:
            if (base is None or self._afford(path, base)) and (variant := self._with_includes(path)):
                is_overlay = base is not None and (_is_partial(variant) or _adds_to(variant, base))
                yield from self._stack(path, merge(base, variant) if base and is_overlay else variant)

    def _stack(self, path: str, document: Node, without: str | None = None) -> Iterator[Stack]:
        nodes = document.get("services").fields
        if len(nodes) > MAX_SERVICES:
            self._files.give_up(path, Malformed(f"this file has more than {MAX_SERVICES} services"))
        elif nodes and self._afford(path, document):
            variables = self._project_variables()
            services = {name: Service(name, node, document, variables) for name, node in nodes.items()}
            yield Stack(path, services, without)

    def _afford(self, path: str, node: Node) -> bool:
        return self._files.afford(path, node.size * _BYTES_PER_VALUE)

    def _project_variables(self) -> dict[str, Variable]:
        if self._variables is None:
            path = file_or_example(self._files, join(self._folder, ".env"))
            self._variables = (path and read_env_file(self._files, path, {})) or {}
        return self._variables

    def _document(self, path: str) -> Node | None:
        if path not in self._documents:
            self._documents[path] = None
            if (content := self._files.read(path)) and any(sign in content for sign in _SIGNS):
                try:
                    self._documents[path] = _with_services(yaml_nodes.parse(content, path))
                except Malformed as fault:
                    self._files.give_up(path, fault)
        return self._documents[path]

    def _with_includes(self, path: str, depth: int = 0) -> Node | None:
        if path in self._included or depth > MAX_CHAIN or (document := self._document(path)) is None:
            return self._included.get(path)
        self._included[path] = None
        services = {name: self._extended(node, document) for name, node in document.get("services").fields.items()}
        whole = Node(document.fields | {"services": Node(services, document.at)}, document.at, size=document.size)
        entries = (item for entry in document.get("include").items for item in entry.get("path").items or [entry])
        for other in dict.fromkeys(map(self._path, entries)):
            if other and self._files.is_file(other) and (included := self._with_includes(other, depth + 1)):
                whole = Node(whole.fields | _side_by_side(included, whole), whole.at, size=whole.size + included.size)
        self._included[path] = whole
        return whole

    def _extended(self, service: Node, document: Node, depth: int = 0) -> Node:
        extends = service.get("extends")
        if extends.value is None or depth > MAX_CHAIN:
            return service
        path = self._path(extends.get("file"))
        source = (self._document(path) if self._files.is_file(path) else None) if path else document
        parent = source.get("services").fields.get(extends.text or extends.get("service").text) if source else None
        if source is None or parent is None:
            self._files.give_up(
                extends.at.file, Malformed("the service that this extends is not found", extends.at.start)
            )
            return service
        if not self._afford(extends.at.file, parent):
            return service
        return replace(merge(self._extended(parent, source, depth + 1), service), at=service.at)

    def _path(self, node: Node) -> str | None:
        return host_path(node, Interpolation(node.text, self._project_variables()).text) if node.text else None


def read_env_file(files: Files, path: str, outer: dict[str, Variable]) -> dict[str, Variable] | None:
    try:
        return None if (content := files.read(path)) is None else load_env_file(content, path, outer)
    except Malformed as fault:
        files.give_up(path, fault)
        return None


def _with_services(document: Node) -> Node:
    """The first Compose format had its services at the top level."""
    top = document.fields
    if top and "services" not in top and all(map(_is_runnable, top.values())):
        return Node({"services": document}, document.at, size=document.size)
    services = document.get("services")
    if document.value is not None and (not top or (services.value and not services.fields)):
        raise Malformed("this Compose file does not map names to services", services.at.start)
    return document


def merge(base: Node, over: Node, key: str = "") -> Node:
    """Maps merge and lists add up, unless the later file says `!override` or `!reset`."""
    if over.tag == "!override":
        return over
    if key in _KEYED_LISTS:
        base, over = Node(pairs(base), base.at), Node(pairs(over), over.at)
    elif key == "build" and (base.fields or over.fields):
        base, over = (Node({"context": node}, node.at) if node.text else node for node in (base, over))
    if isinstance(base.value, dict) and isinstance(over.value, dict):
        fields = dict(base.value)
        for name, node in over.value.items():
            if node.tag == "!reset":
                fields.pop(name, None)
            else:
                inner = "" if key == "services" or key in _KEYED_LISTS else name
                fields[name] = merge(fields[name], node, inner) if name in fields else node
        return Node(fields, base.at, size=base.size + over.size)
    if key == "env_file" or (isinstance(over.value, list) and key not in _REPLACED_LISTS):
        return Node(base.items + over.items, over.at)
    return base if over.value is None and base.fields else over


def _side_by_side(included: Node, including: Node) -> dict[str, Node]:
    """An included file adds its resources; it is not merged with those of the same name."""
    sections = ("services", "networks", "configs")
    return {name: Node(included.get(name).fields | including.get(name).fields, including.at) for name in sections}


def _is_partial(document: Node) -> bool:
    """Whether it cannot run without another file."""
    services = document.get("services").fields
    return any(
        not _is_runnable(service) or not services.keys() >= pairs(service.get("depends_on")).keys()
        for service in services.values()
    )


def _adds_to(variant: Node, base: Node) -> bool:
    """Whether it completes a service of the base file, or has nothing but proxies to put in front of one."""
    services = variant.get("services").fields
    if services and all(any(proxy in node.get("image").text for proxy in _PROXIES) for node in services.values()):
        return True
    return any(name in services and not _is_runnable(node) for name, node in base.get("services").fields.items())


def _is_runnable(service: Node) -> bool:
    return "image" in service.fields or "build" in service.fields
