"""Ways to write start-up code, each with what real Laravel 8 made of it."""

import json
from pathlib import Path

from tests.support.apps import write_files

_RECORDED = json.loads((Path(__file__).parents[2] / "fixtures" / "idioms.json").read_text(encoding="utf-8"))
IDIOMS = _RECORDED["idioms"]


def write_idiom(root, name):
    files = _RECORDED["base"] | IDIOMS[name]["files"]
    write_files(root, {path: text.encode() for path, text in files.items() if text is not None})
    return root
