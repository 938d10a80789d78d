"""What holds for the source tree as a whole. import-linter checks the direction of imports."""

import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGES = [path.parent for top in ("auditor", "rules") for path in (ROOT / top).rglob("__init__.py")]


def test_no_folder_has_more_than_20_modules():
    assert [folder for folder in PACKAGES if len(list(folder.glob("*.py"))) - 1 > 20] == []


def test_every_package_is_installed():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    names = (".".join(folder.relative_to(ROOT).parts) for folder in PACKAGES)

    assert sorted(listed) == sorted(name if name.startswith("auditor") else f"auditor.{name}" for name in names)
