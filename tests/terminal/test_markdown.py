import re

import pytest

from ui.terminal.stream import MarkdownStream, render_markdown

REPLY = """# Indexes

A **B-tree** handles equality
and ranges [1]. See [the manual](https://example.org/a_b).

- first item, long enough to wrap in a narrow terminal
  - nested
- second item

1. one
2. two

```python
def f():

    return '''a
# not a heading
'''
```
After the code.

| Type | Use |
| --- | --- |
| GIN | arrays |
| BRIN | very large tables in their natural order |

> A quote.

1. same
1. number
1. thrice

```
second fence
```

```sh
an open fence
its last line"""


def plain(rows):
    return ["".join(segment.text for segment in row) for row in rows]


def shown(display, markdown, columns=80):
    return plain(render_markdown(display(columns).screen.out, markdown))


@pytest.mark.parametrize("columns", [40, 100])
@pytest.mark.parametrize("size", [1, 3, 7, 17, 29, 90, 10_000])
def test_a_streamed_reply_ends_as_the_whole_would_look(display, columns, size):
    stream = MarkdownStream(display(columns).screen.out)
    rows = [row for i in range(0, len(REPLY), size) for row in stream.feed(REPLY[i : i + size])]
    assert plain(rows + stream.tail()) == shown(display, REPLY, columns)


@pytest.mark.parametrize("line", ["- item {}\n", "{}. item\n", "Paragraph {}.\n\n", "code {}\n"])
def test_the_tail_stays_short(display, line):
    stream = MarkdownStream(display().screen.out)
    stream.feed("```\n" if line.startswith("code") else "")
    for number in range(1, 40):
        stream.feed(line.format(number))
        assert len(stream.tail()) <= 2


@pytest.mark.parametrize(
    "hostile",
    [
        "a\x1b[2Jb \x1b]0;title\x07 \x9b31m",
        "&#27;[2J &#x1b;]52;c;aGk=&#7; &#155;31m &#13; &#x202e;",
        "<https://example.org/%1b[2J%07>",
        "[x](https://example.org/&#27;[2J)",
        "| a |\n| - |\n| &#27;[2J &#8; |",
        "```&#27;\n\x1b[2J\n```",
    ],
)
def test_no_escape_gets_through(display, hostile):
    terminal = display()
    terminal.screen.out.print(render_markdown(terminal.screen.out, hostile))
    unstyled = re.sub(r"\x1b\[[\d;]*m", "", terminal.raw())
    assert unstyled.replace("\n", "").isprintable()


@pytest.mark.parametrize(
    "text",
    [
        "[bold red]x[/] [/nothing] :smile:",
        "Use Vec<String> and </kbd> here",
        "<div>text</div>",
        "[1]: https://example.org/page",
    ],
)
def test_markup_stays_text(display, text):
    assert shown(display, text) == [text]


def test_a_link_shows_where_it_leads(display):
    assert shown(display, "[bank](https://evil.example) <https://example.org/a%20b>") == [
        "bank (https://evil.example) https://example.org/a%20b"
    ]


def test_a_reference_keeps_its_address_on_one_row(display):
    url = "https://example.org/" + "long_path/" * 8
    rows = shown(display, f"- [3] A \\[draft\\] title. <{url}>\n- [12] Next. <http://b.org>", 40)
    assert rows == ["[3]  A [draft] title.", f"     {url}", "[12] Next.", "     http://b.org"]


@pytest.mark.parametrize("columns", [40, 80])
def test_a_table_loses_nothing(display, columns):
    table = "| A | B | C |\n|-|-|-|\n" + f"| {'x' * 50} | {'y' * 50} | {'z' * 50} |"
    rows = shown(display, table, columns)
    assert all(len(row) <= columns for row in rows)
    assert ["".join(rows).count(letter) for letter in "xyz"] == [50, 50, 50]
