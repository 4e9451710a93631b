"""An author's own letter: fixed text, `{expressions}`, and the standard parts of a notice by name."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING, NamedTuple

from askwhy import registry
from askwhy.errors import Error, InputError, LoadError, Source, Span, did_you_mean
from askwhy.explain.work import Work
from askwhy.language.dependencies import read_names
from askwhy.language.reading import read_expression
from askwhy.model.limits import MAX_LETTER_LENGTH
from askwhy.model.syntax import Compare, Expression, Lookup, Wildcard, static_type
from askwhy.model.text_files import read_source
from askwhy.model.translation import LETTER, _, authored
from askwhy.model.unknown import Unknown
from askwhy.notice.content import Reason
from askwhy.notice.document import PARTS, Block, Bullets, Heading, Paragraph, Part
from askwhy.notice.words import shown

if TYPE_CHECKING:
    from askwhy.access.policy import AccessPolicy
    from askwhy.knowledge.base import LoadedBase
    from askwhy.knowledge.memory import WorkingMemory

_PIECE = re.compile(r"\{\{|\}\}|\{[^{}]*\}|[{}]|[^{}]+")
_PART = re.compile(r"\{\s*notice\.(\w*)\s*\}")
_LINE = re.compile(r"^[ \t]*(?:(#{1,3}|-)[ \t\xa0]+)?(.*?)[ \t]*$", re.MULTILINE)


class _Passage(NamedTuple):
    """A heading, an item or a whole paragraph, which is the least that can be translated.

    `mark` is `#`, `##` or `###` for a heading, `-` for an item of a list, and None for plain text.
    """

    mark: str | None
    span: Span


class Letter:
    """It is checked against a base once, and then filled in for each case."""

    def __init__(self, lines: Sequence[_Passage | Part], expressions: Mapping[str, Expression]) -> None:
        """`expressions` are by their placeholders, which a translation has too."""
        self._lines = lines
        self.parts = {line.name for line in lines if isinstance(line, Part)}
        self.passages = [line.span for line in lines if isinstance(line, _Passage) and line.span.text]
        self._expressions = expressions

    def check_public(self, policy: AccessPolicy) -> None:
        """Refuse a letter that would show an outside caller what the explanations keep back."""
        for expression in self._expressions.values():
            if name := next((name for name in read_names(expression) if policy.is_private(name)), None):
                hint = f"Declare {name} `public`, or make it a goal, if any caller may see it."
                raise InputError("not-allowed", f"{name} rests on the server's private data", expression.span, hint)

    def filled(self, session: WorkingMemory) -> list[Block | Part]:
        session.check_given([name for each in self._expressions.values() for name in read_names(each)])
        work = Work(session.evaluator())
        blocks: list[Block | Part] = []
        joins = False

        def piece(found: re.Match[str]) -> str:
            if expression := self._expressions.get(found[0]):
                return _value(expression, work)
            return found[0][0] if found[0] in ("{{", "}}") else found[0]

        for line in self._lines:
            if isinstance(line, Part):
                blocks.append(line)
                continue
            texts = [_PIECE.sub(piece, each.strip(" \t")) for each in authored(line.span.text, LETTER).split("\n")]
            text = " ".join(texts)
            last = blocks[-1] if joins else None
            if line.mark == "-":
                earlier = blocks.pop()[0] if isinstance(last, Bullets) else ()
                blocks.append(Bullets([*earlier, Reason(text)]))
            elif line.mark:
                blocks.append(Heading(text, len(line.mark)))
            elif line.span.text:
                blocks.append(Paragraph(texts))
            joins = bool(line.span.text)
        return blocks


def _value(expression: Expression, work: Work) -> str:
    value = work.evaluate(expression, {})
    if type(value) is Unknown:
        return _("not known yet")
    if value is None:
        return _("none")
    declared = work.book.declarations[expression.name] if isinstance(expression, Lookup) else None
    kind = declared.static_type if declared else static_type(expression)
    return shown(value, kind, is_label=work.phrases.is_label(expression))


def read_letter(path: str | PathLike[str], kb: LoadedBase) -> Letter:
    """Raises `InputError` if the file cannot be read, and `LoadError` with every mistake in it."""
    if not isinstance(path, str | PathLike):
        raise InputError("bad-value", "a letter must be given as the path of its file")
    source = read_source(path, MAX_LETTER_LENGTH)
    if not source.text.strip():
        hint = "Write the letter's text in it, with {notice.outcome} on the line where the decision goes."
        raise InputError("empty-file", "this letter is empty", source.span(0, 0), hint)
    errors: list[Error] = []
    lines: list[_Passage | Part] = []
    expressions: dict[str, Expression] = {}
    for line in _LINE.finditer(source.text):
        part = _PART.fullmatch(line[0].strip())
        if part and part[1] in PARTS:
            lines.append(Part(part[1]))
            continue
        expressions.update(_expressions(source, *line.span(2), kb, errors))
        last = lines[-1] if lines else None
        if line[2] and not line[1] and isinstance(last, _Passage) and last.span.text and not last.mark:
            lines[-1] = _Passage(None, last.span._replace(end=line.end(2)))
        else:
            lines.append(_Passage(line[1], source.span(*line.span(2))))
    if errors:
        raise LoadError(errors)
    return Letter(lines, expressions)


def _expressions(
    source: Source, start: int, end: int, kb: LoadedBase, errors: list[Error]
) -> Iterator[tuple[str, Expression]]:
    for match in _PIECE.finditer(source.text, start, end):
        piece, span = match[0], source.span(*match.span())
        if piece in ("{{", "}}") or piece[0] not in "{}":
            continue
        if not piece[1:-1].strip():
            hint = "Put a value between braces on one line, as in {benefit}. Type {{ or }} for a brace itself."
            errors.append(Error("bad-placeholder", "this brace holds no value", span, hint))
        elif (part := _PART.fullmatch(piece)) and part[1] in PARTS:
            errors.append(Error("bad-placeholder", f"{piece} must stand on a line of its own", span))
        elif part:
            hint = did_you_mean(part[1], PARTS) or f"The parts are {', '.join(PARTS)}."
            errors.append(Error("unknown-name", f"a notice has no part called {part[1]}", span, hint))
        else:
            try:
                expression = read_expression(source, match.start() + 1, match.end() - 1, kb.program, registry.available)
            except LoadError as error:
                errors += error.errors
                continue
            if unbound := kb.analysis.query_error([Compare("=", Wildcard(), expression, span)]):
                errors.append(unbound)
            yield piece, expression
