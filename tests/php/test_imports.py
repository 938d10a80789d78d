"""A group of built-in functions is imported only when one of its members is asked for."""

import subprocess
import sys

SCRIPT = """
import sys
from auditor.laravel.framework import support
from auditor.php import library

before = set(sys.modules)
assert not (library.function("nothing") or library.model("nothing") or support.function("x") or support.model("x"))
assert library.function("trim") and library.function("preg_match")
print(*sorted(name for name in set(sys.modules) - before if name.startswith(("auditor", "regex"))))
"""


def test_only_the_group_that_is_asked_for_is_imported():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["auditor.php.library.patterns", "auditor.php.library.strings"]
