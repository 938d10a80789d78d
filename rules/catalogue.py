"""Which rules exist, found without importing any.

Each module in a family's folder is a rule, and its name is the rule's id with `_` for `-`.
A module whose name starts with `_` is a helper.
"""

import os

_FOLDER = os.path.dirname(__file__)


def families() -> dict[str, str]:
    """The family of each rule, by id, sorted by family and then by id."""
    return {
        name.removesuffix(".py").replace("_", "-"): family
        for family in _public_names(_FOLDER)
        if os.path.isdir(os.path.join(_FOLDER, family))
        for name in _public_names(os.path.join(_FOLDER, family))
        if name.endswith(".py")
    }


def module_name(rule: str, family: str) -> str:
    return f"{__package__}.{family}.{rule.replace('-', '_')}"


def source_file(rule: str, family: str) -> str:
    return os.path.join(_FOLDER, family, f"{rule.replace('-', '_')}.py")


def _public_names(folder: str) -> list[str]:
    return sorted(name for name in os.listdir(folder) if not name.startswith(("_", ".")))
