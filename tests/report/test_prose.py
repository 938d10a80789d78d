from auditor.report import prose
from auditor.report.formats import explain
from auditor.report.page import markup
from auditor.report.terminal import Terminal
from rules.manual import Manual, all_manuals

PAGE = """\
## Why

Write `a < b`,
**not** `'*'` or `'**'`.

- one
  item
- two

| Release | Meaning |
|---|---|
| 12 | the caller |

```php
// # not a heading

$a = '<b>';
```
"""


def test_a_page_as_html():
    assert markup.manual_text(PAGE) == (
        "<h4>Why</h4>"
        "<p>Write <code>a &lt; b</code>, <strong>not</strong> "
        "<code>&#x27;*&#x27;</code> or <code>&#x27;**&#x27;</code>.</p>"
        "<ul><li>one item</li><li>two</li></ul>"
        "<table><tr><th>Release</th><th>Meaning</th></tr><tr><td>12</td><td>the caller</td></tr></table>"
        '<pre><i class="comment">// # not a heading</i>\n\n'
        '<i class="variable">$a</i> = <i class="string">&#x27;&lt;b&gt;&#x27;</i>;</pre>'
    )


def test_a_page_for_a_terminal():
    manual = Manual("a-rule", "counters", "It breaks", "note", None, (), "12.0.0", PAGE)

    assert explain.page(manual, Terminal()).decode().split("\n\n") == [
        "a-rule (note)\nIt breaks.",
        "Why\n  Write `a < b`, not `'*'` or `'**'`.",
        "  - one item\n  - two",
        "  - Release: 12\n    Meaning: the caller",
        "    // # not a heading",
        "    $a = '<b>';\n",
    ]


def test_the_real_pages_use_only_markdown_that_we_render():
    for manual in all_manuals().values():
        for block in prose.blocks(manual.body):
            if block.kind in ("paragraph", "list"):
                words = "".join(run for part in block.parts for tag, run in prose.inline(part) if tag != "code")
                assert not [mark for mark in ("`", "**", "](", ": - ", "|") if mark in words], (manual.id, words)


def test_the_index_has_every_rule_within_80_columns():
    lines = explain.index(all_manuals(), Terminal()).decode().splitlines()

    assert {line.split()[0] for line in lines if line} >= set(all_manuals())
    assert max(map(len, lines)) <= 80


def test_calls_and_routes_on_a_domain_are_set_as_code():
    html = markup.sentence("Add ->by($r->user()?->id ?: $r->ip()) to GET {team}.shop.test/a, not Limit::none().")

    assert [piece.partition("</code>")[0] for piece in str(html).split("<code>")[1:]] == [
        "-&gt;by($r-&gt;user()?-&gt;id ?: $r-&gt;ip())",
        "GET {team}.shop.test<wbr>/a",
        "Limit::none()",
    ]
