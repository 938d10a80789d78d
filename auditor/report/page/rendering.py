"""One self-contained HTML file from a template that extends `base.html`.

Every value is escaped, and its invisible characters are spelt out. Compiling templates is most of the cost, so they
hold markup and little logic, and the style sheets and the script are included without being compiled.
"""

import os
from base64 import b64encode
from collections.abc import Iterable
from hashlib import sha256

import jinja2
from markupsafe import Markup

from auditor import __version__
from auditor.report.terminal import visible

_FOLDER = os.path.join(os.path.dirname(__file__), "templates")


def render_page(template: str, styles: Iterable[str] = (), scripts: Iterable[str] = (), **values: object) -> bytes:
    """`styles` and `scripts` name files beside the templates; `base.css` is always there. `title` is required."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER),
        autoescape=True,
        finalize=lambda value: visible(value) if type(value) is str else value,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,
    )
    code = "".join(map(_asset, scripts))
    return (
        environment.get_template(template)
        .render(
            values,
            version=__version__,
            style=Markup("".join(map(_asset, ("base.css", *styles)))),
            script=Markup(code),
            script_hash=b64encode(sha256(code.encode()).digest()).decode(),
        )
        .encode()
    )


def _asset(name: str) -> str:
    with open(os.path.join(_FOLDER, name), encoding="utf-8") as file:
        return file.read()
