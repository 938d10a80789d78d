import random

import pytest

from auditor.source.position import Positions
from auditor.source.span import Region, Row, Span
from auditor.source.tree import Tree


@pytest.fixture
def locate(tmp_path):
    def run(content, marked=b"HERE"):
        start = content.index(marked)
        return Positions(Tree(str(tmp_path), {"a.php": content})), Span("a.php", start, start + len(marked))

    return run


@pytest.mark.parametrize(
    ("content", "line", "column"),
    [
        pytest.param(b"a\nb HERE\n", 2, 3, id="lf"),
        pytest.param(b"a\r\n\r\nb HERE\r\n", 3, 3, id="crlf"),
        pytest.param(b"a\r\rb HERE\r", 3, 3, id="lone-cr"),
        pytest.param(b"a\x0c\x0b\xc2\x85\xe2\x80\xa8HERE", 1, 6, id="other-breaks-end-no-line"),
        pytest.param(b"\xef\xbb\xbfab HERE", 1, 4, id="bom"),
        pytest.param(b"\xef\xbb\xbfa\nHERE", 2, 1, id="after-bom"),
        pytest.param(b"/* caf\xe9 \xe9\xa9 */ HERE", 1, 15, id="latin-1"),
        pytest.param(b"\t\tHERE", 1, 3, id="tabs"),
        pytest.param("é😀 HERE".encode(), 1, 5, id="accent-and-emoji"),
        pytest.param("é😀x".encode() * 50_000 + b"HERE", 1, 200_001, id="long-line"),
    ],
)
def test_a_span_has_the_line_and_column_that_an_editor_shows(locate, content, line, column):
    positions, span = locate(content)

    assert positions.region(span) == Region(line, column, line, column + 4)
    assert positions.line(span) == line
    [row] = positions.excerpt(span, 3)
    assert (row.number, row.marked, row.after) == (line, "HERE", "")


def test_columns_on_a_long_line_agree_with_counting_from_its_start(tmp_path):
    chance = random.Random(1)
    pieces = [
        chance.choice([b"a", "é".encode(), "日".encode(), "😀".encode(), b" \xe9 ", b" \xa9 "]) for _ in range(3000)
    ]
    positions = Positions(Tree(str(tmp_path), {"a.php": b"first\n" + b"".join(pieces)}))

    for count in chance.sample(range(len(pieces)), 300):
        before = b"".join(pieces[:count])
        units = len(before.decode(errors="replace").encode("utf-16-le")) // 2
        assert positions.region(Span("a.php", 6 + len(before), 6 + len(before))).column == units + 1


def test_an_excerpt_of_a_long_line_is_short_and_splits_no_character(locate):
    positions, span = locate("😀".encode() * 9000 + b"xHEREx" + "😀".encode() * 9000)

    [row] = positions.excerpt(span, 3)

    assert set(row.before + row.after) == {".", "😀", "x"}
    assert len(row.before + row.after) < 150


def test_a_span_of_many_lines_shows_its_first_ones(locate):
    positions, span = locate(b"x = [\r\n  1,\r\n  2,\r\n];", b"[\r\n  1,\r\n  2,\r\n]")

    assert positions.excerpt(span, 2) == [Row(1, "x = ", "[", ""), Row(2, "", "  1,", " ...")]
    assert positions.region(span) == Region(1, 5, 4, 2)


def test_a_span_that_ends_with_its_line_break_stays_on_its_line(locate):
    positions, span = locate(b"A=1\r\nB=2\r\n", b"A=1\r\n")

    assert positions.region(span) == Region(1, 1, 1, 4)
    assert positions.excerpt(span, 3) == [Row(1, "", "A=1", "")]


def test_an_excerpt_can_leave_out_the_neighbours(locate):
    positions, span = locate(b"{A: 1, HERE, B: 2}")

    assert positions.excerpt(span, 1, neighbours=False) == [Row(1, "", "HERE", "")]


def test_a_file_that_cannot_be_read_has_a_first_line_and_no_text(tmp_path):
    positions, span = Positions(Tree(str(tmp_path))), Span("gone.php", 40, 50)

    assert positions.region(span) == Region(1, 1, 1, 1)
    assert positions.excerpt(span, 3) == []
