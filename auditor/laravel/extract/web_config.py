"""A search of the project's web server config, whichever deployment it is for."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from auditor.deploy.discovery import candidate_files
from auditor.deploy.files import DeploymentFiles
from auditor.deploy.lines import statements
from auditor.deploy.names import is_yaml, says_development
from auditor.deploy.webservers.servers import is_config
from auditor.source.paths import join
from auditor.source.span import Span
from auditor.source.tree import Tree, Unreadable


def in_web_config(tree: Tree, folder: str, pattern: bytes) -> Iterator[Span]:
    """The first group of each match outside a comment. The pattern is matched against lower case."""
    found = candidate_files(DeploymentFiles(tree), folder)
    configs = [path for path in found if (is_config(path) or is_yaml(path)) and not says_development(path)]
    for path in filter(tree.is_file, [*configs, join(folder, "public/.htaccess")]):
        with suppress(Unreadable):
            content = tree.read(path).lower()
            for line in statements(content) if re.search(pattern, content) else ():
                if match := re.search(b"^[^#]*?" + pattern, line.text):
                    yield Span(path, line.start + match.start(1), line.start + match.end(1))
