"""The Artisan commands that scripts, images, process managers and deploy jobs run."""

import re
from collections.abc import Iterator
from posixpath import basename
from typing import NamedTuple

from msgspec.structs import replace

from auditor.deploy import yaml_nodes
from auditor.deploy.compose.names import is_compose_file
from auditor.deploy.discovery import ancestors, candidate_files, files_under
from auditor.deploy.files import MAX_CONFIG_BYTES, DeploymentFiles, Malformed
from auditor.deploy.lines import statements
from auditor.deploy.names import DEVELOPMENT_TOOLS, TEST_WORDS, says_development, words
from auditor.deploy.scripts.shell import commands_in
from auditor.deploy.yaml_nodes import YamlNode
from auditor.model.wiring import Command, Runner
from auditor.source.paths import join
from auditor.source.span import Span
from auditor.source.tree import Tree

_FOLDER_WORDS = frozenset(
    {"script", "scripts", "bin", "github", "gitlab", "gitea", "forgejo", "circleci", "ansible", "ebextensions", "do"}
    | {"supervisor", "supervisord", "systemd", "fly", "forge", "k8s", "kube", "kubernetes", "helm", "chart", "charts"}
    | {"rootfs"}
)
# The first pattern that fits the end of a path says what the file is.
_KINDS = (
    (r"(composer|package)\.json", Runner.COMPOSER),
    (r"envoy\.blade\.php|deploy(er)?\.php", Runner.RECIPE),
    (r"(workflows|\.circleci|\.gitlab)/.*\.ya?ml|(\.gitlab-ci|\.travis|\.drone|[\w-]*pipelines)\.ya?ml", Runner.CI),
    (r"(docker|container)file([.-](?!dockerignore|md)[\w.-]+)?|[^/]+\.dockerfile", Runner.DOCKERFILE),
    (r"procfile|[^/]+\.(ya?ml|toml)|\.ebextensions/[^/]+\.config|(app|railway)\.json", Runner.PLATFORM),
    (r"[^/]+\.(conf|ini|service)(\.(j2|tpl|template))?", Runner.SUPERVISOR),
    (r"[^/]+\.(sh|bash|cron|ps1|bat)|bin/install", Runner.SCRIPT),
    (r"(?!readme|licen[cs]e|changelog|notes|todo|install$|artisan$)[^/.]+", Runner.SCRIPT),
)
_DEPLOYING = frozenset({"deploy", "deploys", "deployment", "deploying", "production", "prod", "staging"})
_SHIPPING = _DEPLOYING | {"release", "update", "upgrade", "install"}
_INTO_CONTAINER = rb"(?:docker(?:[ -]compose)?\b[^\n]*\sexec|\bsail)\s"
_PROSE_KEYS = frozenset({"name", "description", "desc", "summary", "body", "message", "msg", "healthcheck", "labels"})
_NAMING_KEYS = ("name", "stage", "uses", "environment", "deployment")
_LISTS_OF_WORDS = frozenset({"command", "entrypoint", "args"})
_NAMED_BELOW = frozenset({"services", "jobs", "environments", "workers", "tasks"})
_STRING = rb""""(?:\\.|[^"\\])*+"?|'[^'\n]*+'"""


def command_files(tree: Tree, folder: str) -> dict[str, Runner]:
    """The files that may run a command for the app in a folder."""
    files = DeploymentFiles(tree)  # a folder that cannot be listed hides no route, limit or setting
    named = (join(level, name) for level in ancestors(folder) for name in files.names(level))
    roots = [path for path in named if not _FOLDER_WORDS.isdisjoint(words(basename(path))) and files.is_dir(path)]
    found = {}
    for path in (*candidate_files(files, folder), *files_under(files, roots)):
        if path.endswith(".php") and not basename(path).lower().startswith(("deploy", "envoy")):
            continue  # most are config files
        kinds = (runner for pattern, runner in _KINDS if re.search(rf"(?:^|/)(?:{pattern})$", path.lower()))
        runner = Runner.COMPOSE if is_compose_file(tree, path) else next(kinds, None)
        if runner is Runner.CI or (runner and TEST_WORDS.isdisjoint(words(basename(path)))):
            found[path] = runner
    return found


def commands_of(path: str, content: bytes, runner: Runner) -> list[Command]:
    """A file that its own program would refuse runs none."""
    if len(content) > MAX_CONFIG_BYTES or b"\0" in content:
        return []
    try:
        found = list(_read(path, content, runner))
    except Malformed:
        return []
    in_order = sorted(found, key=lambda command: (command.at, command.processes or 0))
    once = {command.at: command for command in in_order}  # a YAML anchor is met wherever it is used
    tolerated = re.compile(rb"[^\n;|]{0,300}+\|\|[ \t]*+(?:true|:)(?!\w)")
    return [
        replace(each, development=_is_for_development(each, content), may_fail=bool(tolerated.match(content, at.end)))
        for at, each in once.items()
    ]


def _is_for_development(command: Command, content: bytes) -> bool:
    """A Makefile, or a script that reaches into a container, is a developer's tool unless a name says otherwise."""
    path, start = command.at.file, command.at.start
    if command.runner is Runner.SCRIPT and _SHIPPING.isdisjoint(words(f"{path} {command.within}")):
        line = content[max(start - 300, 0) : start].rpartition(b"\n")[2]
        if command.within or re.search(_INTO_CONTAINER, line):
            return True
    is_for_tests = command.runner is not Runner.CI and not TEST_WORDS.isdisjoint(words(command.within))
    is_for_tool = not DEVELOPMENT_TOOLS.isdisjoint(words(path))
    return (
        is_for_tests or is_for_tool or says_development(path.replace("usr/local", ""), command.within.replace(":", " "))
    )


def _read(path: str, content: bytes, runner: Runner) -> Iterator[Command]:
    if "/templates/" in path and runner is Runner.PLATFORM and b"{{-" in content:  # Helm's, which is not YAML yet
        yield from _by_line(path, content, runner)
    elif path.endswith((".yml", ".yaml", ".config")):
        for document in yaml_nodes.parse(content, path):
            yield from _Yaml(content, runner).commands(document, "", _Yaml.Scope(_says_deploy(basename(path))))
    elif path.endswith((".json", ".toml")):
        yield from _in_strings(path, content, runner)
    elif runner in (Runner.DOCKERFILE, Runner.PLATFORM):
        yield from _by_line(path, content, runner)
    elif runner is Runner.SUPERVISOR:
        yield from _in_programs(path, content)
    elif basename(path).lower() == "makefile":
        yield from _in_targets(path, content)
    else:
        yield from commands_in(content, Span(path, 0, len(content)), runner)


def _says_deploy(*names: str) -> bool:
    return not _DEPLOYING.isdisjoint(words(" ".join(names).replace(":", " ")))


def _by_line(path: str, content: bytes, runner: Runner) -> Iterator[Command]:
    """A Dockerfile or a Procfile. The second leaves the number of processes to the platform."""
    for line in statements(content):
        if re.match(rb"(?i)\s*(?:healthcheck|label)\s", line.text):
            continue
        for command in commands_in(line.text, Span(path, line.start, line.end), runner):
            yield command if runner is Runner.DOCKERFILE else replace(command, processes=None)


def _in_targets(path: str, content: bytes) -> Iterator[Command]:
    target = ""
    for line in statements(content):
        if heading := re.match(rb"([\w./-]+)\s*:(?!=)", line.text):
            target = heading[1].decode()
        for command in commands_in(line.text, Span(path, line.start, line.end), Runner.SCRIPT):
            yield replace(command, within=target)


def _in_programs(path: str, content: bytes) -> Iterator[Command]:
    """Supervisor's sections, or systemd's. A value goes on in the indented lines below it."""
    for section in re.finditer(rb"(?m)^(?:\xef\xbb\xbf)?[ \t]*+\[([^\]\n]*+)\](?:\n(?![ \t]*+\[)|.)*+", content):
        count = re.search(rb"(?m)^[ \t]*+numprocs[ \t]*+[=:][ \t]*+([^\s;]++)", section[0])
        processes = None if "@" in basename(path) else _count(count[1].decode(errors="replace") if count else "")
        within = section[1].decode(errors="replace").rpartition(":")[2]
        setting = rb"(?m)^([ \t]*+)(?:command|ExecStart\w*)[ \t]*+[=:]((?:\\\r?\n|\n\1[ \t]++(?=\S)|.)*+)"
        for found in re.finditer(setting, section[0]):
            at = Span(path, section.start() + found.start(2), section.start() + found.end(2))
            for command in commands_in(re.sub(rb"\\(?=\r?\n)|\n", b" ", found[2]), at, Runner.SUPERVISOR):
                yield replace(command, within=within, processes=processes)


def _count(written: str) -> int | None:
    return int(written) if written.isdecimal() and len(written) < 7 else None if written else 1


def _in_strings(path: str, content: bytes, runner: Runner) -> Iterator[Command]:
    """JSON or TOML. Of composer.json and package.json, only the scripts count."""
    if runner is Runner.COMPOSER:
        scripts = re.search(rb'"scripts"\s*+:\s*+\{(?:%s|[^"}])*+' % _STRING, content)
        start, end = scripts.span() if scripts else (0, 0)
    else:
        start, end = 0, len(content)
    key = ""
    for token in re.compile(rb"#.*+|(%s|[\w-]++)(\s*+[:=])?" % _STRING).finditer(content, start, end):
        if token[2]:
            key = token[1].decode(errors="replace").strip("\"'")
        elif token[1] and key not in _PROSE_KEYS:
            for command in commands_in(token[1], Span(path, *token.span(1)), runner):
                yield replace(command, within=key, processes=1 if runner is Runner.COMPOSER else None)


class _Yaml:
    class Scope(NamedTuple):
        deploys: bool
        within: str = ""
        processes: int | None = None
        variables: frozenset[str] = frozenset()

    def __init__(self, content: bytes, runner: Runner) -> None:
        self._content = content
        self._runner = runner

    def commands(self, node: YamlNode, key: str, scope: Scope) -> Iterator[Command]:
        if node.fields:
            scope = self._scope_of(node, key, scope)
            for name, child in node.fields.items():
                if name not in _PROSE_KEYS and not name.endswith("Probe"):
                    inner = scope._replace(within=name) if key in _NAMED_BELOW else scope
                    yield from self.commands(child, name, inner)
        elif isinstance(node.value, list) and not (key in _LISTS_OF_WORDS and self._is_one_command(node)):
            for item in node.items:
                yield from self.commands(item, "", scope)
        elif self._runner is not Runner.CI or scope.deploys:
            for command in commands_in(self._code(node, key), node.at, self._runner):
                yield replace(command, within=scope.within, processes=scope.processes, variables=scope.variables)

    def _scope_of(self, node: YamlNode, key: str, outer: Scope) -> Scope:
        """A job or a step deploys if it says so, or reaches a server."""
        naming = (*map(node.get, _NAMING_KEYS), node.get("environment", "name"))
        names = " ".join((key, *(each.text for each in naming)))
        deploys = outer.deploys or _says_deploy(names) or "ssh" in words(f"{names} {node.get('run').text}")
        is_a_test = not TEST_WORDS.isdisjoint(words(key)) and not _says_deploy(key)
        counts = (node.get("deploy", "replicas"), node.get("scale"), node.get("replicas"), node.get("instance_count"))
        count = next((each.text for each in counts if each.text), "")
        processes = (
            _count(count) if count or (self._runner is Runner.COMPOSE and key == outer.within) else outer.processes
        )
        given = node.get("environment")
        variables = frozenset(given.fields or (each.text.partition("=")[0] for each in given.items))
        return self.Scope(deploys and not is_a_test, outer.within, processes, variables)

    def _is_one_command(self, node: YamlNode) -> bool:
        return any(item.text.endswith("artisan") for item in node.items)

    def _code(self, node: YamlNode, key: str) -> bytes:
        """The value as it is written, with spaces for its key and for the line breaks that YAML folds."""
        written = self._content[node.at.start : node.at.end]
        if b"artisan" not in written.lower():
            return b""
        lead = re.match((rb"[^:]*+:\s*+" if key else b"") + rb"(?:&\S++\s++)?(?:([|>])[-+\d]*+)?", written)
        start, style = (lead.end(), lead[1]) if lead else (0, None)
        code = b" " * start + written[start:]
        if style == b"|":
            return code
        return re.sub(rb"(?:^|\s)#.*+|(?:^|\n) *+- |\n", lambda found: b" " * len(found[0]), code)
