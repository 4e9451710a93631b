"""A notice as headings, paragraphs, lists and worksheets, which every format then writes in its own way."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from askwhy.model.translation import _, ngettext
from askwhy.notice.content import Content, Line, Reason

_MOST_ASSUMED = 10
_MOST_NEEDED = 20
_LONGEST_PARAGRAPH = 450
"""In characters. Facts that take more are easier to read as a list."""


class Heading(NamedTuple):
    text: str
    level: int = 2


class Paragraph(NamedTuple):
    """Each of its lines stays on a line of its own, as in an address."""

    lines: Sequence[str]


class Bullets(NamedTuple):
    items: Sequence[Reason]


class Sheet(NamedTuple):
    lines: Sequence[Line]


class Part(NamedTuple):
    """Stands in a letter for one of `PARTS`."""

    name: str


Block = Heading | Paragraph | Bullets | Sheet


def blocks_of(notice: Content) -> list[Block]:
    letter = notice.letter if notice.letter is not None else map(Part, PARTS)
    return [block for each in letter for block in (PARTS[each.name](notice) if isinstance(each, Part) else [each])]


def _bullets(texts: Sequence[str], most: int, more: Callable[[int], str]) -> Bullets:
    rest = [more(len(texts) - most)] if len(texts) > most else []
    return Bullets([Reason(text) for text in [*texts[:most], *rest]])


def _outcome(notice: Content) -> Iterator[Block]:
    first, *others = (each.text for each in notice.outcome)
    has_title = any(isinstance(each, Heading) and each.level == 1 for each in notice.letter or ())
    yield Heading(first, 2 if has_title else 1)
    if others:
        yield Paragraph(others)


def _needed(notice: Content) -> Iterator[Block]:
    if notice.needed:
        yield Heading(_("What we still need to know"))
        yield _bullets(
            [each.question for each in notice.needed],
            _MOST_NEEDED,
            lambda rest: ngettext("There is {count} more question.", "There are {count} more questions.", rest),
        )


def _reasons(notice: Content) -> Iterator[Block]:
    if notice.reasons:
        yield Heading(_("Why"))
        yield Bullets(notice.reasons)


def _worksheets(notice: Content) -> Iterator[Block]:
    if notice.worksheets:
        yield Heading(_("How we worked it out"))
        yield from map(Sheet, notice.worksheets)
    if not notice.complete:
        yield Paragraph([_("To keep this short, some amounts are shown without their own calculation.")])
    if sum(map(len, notice.facts)) > _LONGEST_PARAGRAPH:
        yield Heading(_("Other facts that we used"))
        yield Bullets([Reason(text) for text in notice.facts])
    elif notice.facts:
        yield Paragraph([_("We also used these facts. {facts}", facts=" ".join(notice.facts))])


def _assumptions(notice: Content) -> Iterator[Block]:
    if notice.assumptions:
        yield Heading(_("What we assumed"))
        yield _bullets(
            [
                _("{question} We had no answer, so we assumed: {answer}.", question=each.question, answer=each.answer)
                for each in notice.assumptions
            ],
            _MOST_ASSUMED,
            lambda rest: ngettext(
                "We also assumed the usual answer to {count} other question.",
                "We also assumed the usual answers to {count} other questions.",
                rest,
            ),
        )


def _changes(notice: Content) -> Iterator[Block]:
    if notice.changes:
        yield Heading(_("What would change the decision"))
        yield Paragraph([notice.otherwise])
        yield Bullets([Reason(text) for text in notice.changes])


PARTS: dict[str, Callable[[Content], Iterator[Block]]] = {
    "outcome": _outcome,
    "needed": _needed,
    "reasons": _reasons,
    "worksheets": _worksheets,
    "assumptions": _assumptions,
    "changes": _changes,
}
"""The standard parts, in their usual order. One that has nothing to say is left out with its heading."""
