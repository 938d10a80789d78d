"""laraudit.toml: which one governs an app, and reading it."""

import os
import posixpath
from collections.abc import Collection, Mapping
from typing import TypeVar

from auditor.audit.settings import Deployment, Settings
from auditor.errors import AuditError, suggest
from auditor.findings.finding import Severity
from auditor.model.environment import Environment
from auditor.source.git import path_below, repository_root
from auditor.source.paths import join
from auditor.source.tree import Tree, decode_text

FILE_NAME = "laraudit.toml"
DEPLOYMENT_KEYS = ("front", "replicas")
KEYS = ("baseline", "fail-on", "exclude", "environments", "manifests", *DEPLOYMENT_KEYS, "rules", "environment")
SEVERITIES = {str(severity): severity for severity in Severity}
RULE_LEVELS = {"off": None} | SEVERITIES

_Meaning = TypeVar("_Meaning")


def settings_of(tree: Tree, app: str, rules: Collection[str], chosen: str | None) -> Settings:
    """From the file that the user chose, else the nearest one at or above the app in its repository."""
    if chosen is not None:
        return _parse(tree.read_named(chosen, chosen), chosen, chosen, rules)
    if (path := _nearest_in_tree(tree, app)) is not None:
        return _parse(tree.read(path), path, os.path.join(tree.root, path), rules)
    if (top := repository_root(tree.root)) is not None and top != tree.root:
        repository = tree.at(top)
        if (path := _nearest_in_tree(repository, path_below(top, tree.root))) is not None:
            location = os.path.join(top, path)
            return _parse(repository.read(path), location, location, rules)
    return Settings()


def _nearest_in_tree(tree: Tree, folder: str) -> str | None:
    if tree.is_file(path := join(folder, FILE_NAME)):
        return path
    return _nearest_in_tree(tree, posixpath.dirname(folder)) if folder else None


def _parse(content: bytes, name: str, location: str, rules: Collection[str]) -> Settings:
    import tomllib

    text = decode_text(content, name)
    try:
        top = _table(tomllib.loads(text), "", KEYS)
        chosen = _table(top.get("rules", {}), "rules", rules)
        return Settings(
            file=name,
            folder=os.path.realpath(os.path.dirname(location)),
            severities={rule: _one_of(RULE_LEVELS, word, rule) for rule, word in chosen.items()},
            exclude=_strings(top, "exclude") or (),
            environments=_strings(top, "environments") or (),
            manifests=_strings(top, "manifests") or (),
            deployment=_deployment(top),
            deployments={
                environment: _deployment(_table(table, f'environment."{environment}"', DEPLOYMENT_KEYS))
                for environment, table in _table(top.get("environment", {}), "environment", None).items()
            },
            baseline=_path(top, "baseline"),
            fail_on=_one_of(SEVERITIES, top.get("fail-on", "warning"), "fail-on"),
        )
    except RecursionError:
        raise AuditError(f"{name}: is nested too deeply") from None
    except ValueError as error:
        raise AuditError(f"{name}: is not valid TOML: {error}") from None
    except AuditError as error:
        raise AuditError(f"{name}: {error}") from None


def _table(value: object, name: str, keys: Collection[str] | None) -> Mapping[str, object]:
    if not isinstance(value, dict):
        raise AuditError(f"{name} must be a table, as in [{name}]" + ("; did you mean 'environments'?" * (not keys)))
    for key in value:
        if keys is not None and key not in keys:
            if name and key in KEYS:
                raise AuditError(f"{key!r} does not belong in [{name}]; move it above the first table")
            otherwise = "`laraudit explain` lists the rules" if name == "rules" else ""
            raise AuditError(f"unknown key {key!r}{name and f' in [{name}]'}; {suggest(key, keys, otherwise)}")
    return value


def _strings(table: Mapping[str, object], key: str) -> tuple[str, ...] | None:
    if (value := table.get(key)) is None:
        return None
    items = value if isinstance(value, list) else [value]
    if not all(isinstance(item, str) and item.strip() for item in items):
        raise AuditError(f"{key} must be a list of strings, none of them empty")
    return tuple(str(item).strip() for item in items)


def _path(table: Mapping[str, object], key: str) -> str:
    if (value := table.get(key)) is None:
        return ""
    if not (isinstance(value, str) and value.strip() and value.isprintable()):
        raise AuditError(f"{key} must be the path of a file, in quotes")
    return value.strip().replace("\\", "/")


def _one_of(words: Mapping[str, _Meaning], word: object, key: str) -> _Meaning:
    if (wanted := str(word).strip().lower()) not in words:
        raise AuditError(f"{key} cannot be set to {word!r}; {suggest(wanted, words)}")
    return words[wanted]


def _deployment(table: Mapping[str, object]) -> Deployment:
    replicas = table.get("replicas")
    if replicas is not None and type(replicas) is not int:
        raise AuditError("replicas must be a whole number, without quotes")
    deployment = Deployment(_strings(table, "front"), replicas)
    deployment.declared_on(Environment(""))  # so that a wrong value is an error even where it would not be used
    return deployment
