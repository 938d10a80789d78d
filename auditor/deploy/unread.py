"""Deployment files that we recognise, and that no source reads."""

import re
from posixpath import basename

from auditor.deploy.discovery import ancestors, files_under, is_within
from auditor.deploy.files import DeploymentFiles
from auditor.deploy.names import TEST_WORDS, says_development, words
from auditor.source.paths import join
from auditor.source.tree import Tree, Unreadable

# Those that their names give away.
_BY_NAME = (
    r"procfile|heroku\.yml",  # Heroku
    r"fly(\.[\w-]+)?\.toml",
    r"render\.ya?ml",
    r"railway\.(json|toml)|nixpacks\.toml",
    r"captain-definition",  # CapRover
    r"vapor\.ya?ml",
    r"serverless\.ya?ml",  # Bref
    r"\.platform\.app\.yaml",
    r"chart\.yaml",  # Helm
    r"kustomization\.ya?ml",
    r"traefik\.(ya?ml|toml)",
    r"dockerfile(\.(?!dockerignore)[\w-]+)?|[\w.-]+\.dockerfile",
)
# The rest, by the ends of their names and what they hold.
_BY_CONTENT = (
    ((".yml", ".yaml"), rb"(?m)^kind: *[A-Z]"),  # Kubernetes
    ((".yml", ".yaml"), rb"(?m)^(replicaCount|ingress):"),  # Helm's values
    ((".yml", ".yaml"), rb"(?m)^services:(?:\s++(?:#.*+\s++)*+[\w.-]++:)\s++(image|build):"),  # Compose
    (("app.json",), rb'"(buildpacks|formation|addons)"'),  # Heroku
)
_FOLDER_WORDS = frozenset({"k8s", "kube", "kubernetes", "helm", "chart", "charts", "kustomize", "manifests"})


def unread_deployments(files: DeploymentFiles, folder: str, candidates: list[str]) -> tuple[str, ...]:
    """Ask once the sources have read what they can."""
    others = DeploymentFiles(files.tree)  # no source looks in these folders, so nothing there is a blind spot
    paths = {*candidates, *files_under(others, _cluster_folders(others, folder))} - files.opened
    return tuple(sorted(path for path in paths if _is_deployment(files.tree, path)))


def _cluster_folders(files: DeploymentFiles, folder: str) -> list[str]:
    paths = (
        join(level, name)
        for level in ancestors(folder)
        for name in files.names(level)
        if not _FOLDER_WORDS.isdisjoint(words(name))
    )
    return [path for path in paths if files.is_dir(path) and not is_within(folder, path)]


def _is_deployment(tree: Tree, path: str) -> bool:
    name = basename(path).lower()
    if name.endswith(".php") or says_development(name) or not TEST_WORDS.isdisjoint(words(name)):
        return False
    if re.fullmatch("|".join(_BY_NAME), name):
        return True
    signs = [sign for endings, sign in _BY_CONTENT if name.endswith(endings) and not name.startswith(".")]
    try:
        return any(re.search(sign, tree.read(path)) for sign in signs)
    except Unreadable:
        return False
