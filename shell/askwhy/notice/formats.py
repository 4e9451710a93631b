"""Writes the blocks of a notice as text, Markdown or HTML. Text from a base or a case stays text in each."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from html import escape
from importlib.resources import files

from askwhy.errors import printable
from askwhy.goals.direction import in_reading_order
from askwhy.goals.tree import unknown_format
from askwhy.model.translation import N_, _, language_tag
from askwhy.notice.content import Line, Reason
from askwhy.notice.document import Block, Bullets, Heading, Paragraph, Sheet
from askwhy.notice.functions import SIGNS

FORMATS = ("text", "markdown", "html", "json")

_LIMITS = {"at most": N_("at most"), "at least": N_("at least")}
_MARKDOWN = r"[\\`*_\[\]<>|&~$#]|^[-+=]|(?<=^\d)[.)]|(?<=^\d\d)[.)]"
_HEAD = """<!DOCTYPE html>
<html lang="{language}">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
{style}</style>
<main>"""


def rendered(blocks: Sequence[Block], format: str) -> str:
    if format not in _WRITERS:
        raise unknown_format(format, FORMATS)
    return _WRITERS[format](blocks)


def _sign(line: Line) -> str:
    return _(_LIMITS[line.operation]) if line.operation in _LIMITS else SIGNS.get(line.operation, "")


def _description(line: Line) -> str:
    if not line.working:
        return line.label
    if not line.label:
        return _("Worked out as {working}", working=line.working)
    if line.operation == "total":
        return _("{label}, {rounded}", label=line.label, rounded=line.working)
    return _("{label}: {working}", label=line.label, working=line.working)


def _cited(text: str, source: str) -> str:
    return f"{text}  [{source}]" if source else text


def _outline(items: Sequence[Reason], item: Callable[[Reason], str], depth: int = 0) -> Iterator[str]:
    for each in items:
        yield f"{'  ' * depth}- {item(each)}"
        yield from _outline(each.reasons, item, depth + 1)


def _text(blocks: Sequence[Block]) -> str:
    """Amounts come before their labels, so that they line up however long a label is."""
    rows = [line for block in blocks if isinstance(block, Sheet) for line in block.lines]
    signs, amounts = (max(map(len, column), default=0) for column in (map(_sign, rows), (row.amount for row in rows)))
    lines: list[str] = []
    for at, block in enumerate(blocks):
        before = blocks[at - 1]
        is_introduced = isinstance(block, Bullets) and isinstance(before, Paragraph) and before.lines[-1].endswith(":")
        if at and (isinstance(block, Heading) or not (is_introduced or isinstance(before, Heading))):
            lines.append("")
        match block:
            case Heading(text):
                lines.append(text)
            case Paragraph(texts):
                lines += texts
            case Bullets(items):
                lines += _outline(items, lambda each: _cited(each.text, each.source))
            case Sheet(sheet):
                lines += (
                    _cited(f"  {_sign(row):>{signs}} {row.amount:>{amounts}}  {_description(row)}", row.source)
                    for row in sheet
                )
    return "\n".join(map(printable, lines))


def _literally(text: str) -> str:
    return re.sub(_MARKDOWN, r"\\\g<0>", printable(text).strip())


def _markdown(blocks: Sequence[Block]) -> str:
    def item(reason: Reason) -> str:
        return _literally(reason.text) + (f" ({_literally(reason.source)})" if reason.source else "")

    def row(line: Line) -> str:
        cells = [_literally(_description(line)), _literally(f"{_sign(line)} {line.amount}")]
        cells = [f"**{cell}**" for cell in cells] if line.operation == "total" else cells
        return f"| {' | '.join(cells)} | {_literally(line.source)} |"

    parts = []
    for block in blocks:
        match block:
            case Heading(text, level):
                parts.append(f"{'#' * level} {_literally(text)}")
            case Paragraph(lines):
                parts.append("\\\n".join(map(_literally, lines)))
            case Bullets(items):
                parts.append("\n".join(_outline(items, item)))
            case Sheet(lines):
                parts.append("\n".join([f"| {' | '.join(_columns())} |", "| --- | ---: | --- |", *map(row, lines)]))
    return "\n\n".join(parts)


def _columns() -> tuple[str, str, str]:
    return _("Item"), _("Amount"), _("Source")


def _escaped(text: str) -> str:
    return escape(in_reading_order(printable(text)))


def _html_list(items: Sequence[Reason]) -> str:
    entries = (f"<li>{_escaped(each.text)}{_html_source(each.source)}{_html_list(each.reasons)}</li>" for each in items)
    return f"<ul>{''.join(entries)}</ul>" if items else ""


def _html_source(source: str) -> str:
    return f" <cite>{_escaped(source)}</cite>" if source else ""


def _html_row(line: Line) -> str:
    """The source stands under the label, which leaves room for both on a phone."""
    label = f'<th scope="row">{_escaped(_description(line))}{_html_source(line.source)}</th>'
    amount = f'<td><span class="sign">{_escaped(_sign(line))}</span> <span>{_escaped(line.amount)}</span></td>'
    return f'<tr class="total">{label}{amount}</tr>' if line.operation == "total" else f"<tr>{label}{amount}</tr>"


def _html(blocks: Sequence[Block]) -> str:
    title = next((block.text for block in blocks if isinstance(block, Heading)), _("Notice"))
    style = files(__package__).joinpath("page.css").read_text(encoding="utf-8")
    parts = [_HEAD.format(language=language_tag(), title=_escaped(title), style=style)]
    for block in blocks:
        match block:
            case Heading(text, level):
                parts.append(f"<h{level}>{_escaped(text)}</h{level}>")
            case Paragraph(lines):
                parts.append(f"<p>{'<br>'.join(map(_escaped, lines))}</p>")
            case Bullets(items):
                parts.append(_html_list(items))
            case Sheet(lines):
                parts += [f'<table aria-label="{_escaped(lines[-1].label)}">', *map(_html_row, lines), "</table>"]
    return "\n".join([*parts, "</main>", "</html>"])


_WRITERS: dict[str, Callable[[Sequence[Block]], str]] = {"text": _text, "markdown": _markdown, "html": _html}
