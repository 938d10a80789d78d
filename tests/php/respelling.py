"""The same PHP, written differently: other gaps between its tokens, and its keywords in another case."""

from auditor.php.syntax import parse

_ONE_TOKEN = {
    *("string", "encapsed_string", "heredoc", "nowdoc", "shell_command_expression", "comment", "text_interpolation"),
    *("variable_name", "qualified_name", "relative_name", "namespace_name", "visibility_modifier"),
}
GAPS = [
    *(b"", b"", b" ", b"\n", b"\r\n\t", b"/**/", b"/* } ' */", b' // { " /*\n', b" # ; ) use A;\n", b"/** yield $i */"),
    b"/*\nclass Other\n{\n    use T;\n    function boot()\n    {\n    }\n}\nnamespace N; return; */",
]


def _tokens(node):
    if node.type == "cast_expression":  # PHP reads `(int)` as one token
        yield node.start_byte, node.children[2].end_byte, True
        yield from _tokens(node.children[-1])
    elif node.type in _ONE_TOKEN or not node.child_count:
        yield node.start_byte, node.end_byte, not node.is_named or node.type == "visibility_modifier"
    else:
        for child in node.children:
            yield from _tokens(child)


def respelt(source, dice):
    pieces, position = [], 0
    for start, end, is_keyword in _tokens(parse(source)):
        gap, token = source[position:start], source[start:end]
        previous = pieces[-1] if pieces else b""
        if previous and token != b"\\" and previous != b"\\" and not previous.endswith(b"/") and b"<?" not in previous:
            gap += dice.choice(GAPS)
        pieces += (gap, token.upper() if is_keyword and dice.random() < 0.3 else token)
        position = end
    return b"".join(pieces) + source[position:]
