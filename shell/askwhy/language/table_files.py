"""Translates a decision table in a data file into the syntax of an inline table."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from itertools import chain
from pathlib import Path

from askwhy.errors import Error, InputError, Source, Span, did_you_mean
from askwhy.language.forms import Form, Page, descendants
from askwhy.language.namespaces import local_names
from askwhy.language.parser import Stuck, parser
from askwhy.language.sources import Statement
from askwhy.model.builtins import BUILTINS
from askwhy.model.program import Declaration
from askwhy.tables import parse_text, read_grid
from askwhy.tables.grid import PLAIN_TEST
from askwhy.values import ANY, BOOLEAN, Type, literal, quoted
from askwhy.values.notation import ambiguous, name_key

_SIGNS = str.maketrans({"≤": "<=", "≥": ">=", "≠": "!=", "−": "-", "“": '"', "”": '"', "\n": " ", "\r": " "})
_REMARKS = ("remark", "remarks", "comment", "comments", "note", "notes", "description")
_WORDS_OF_TEXT = r"[^\W\d_][\w &'’.,()/-]*"
_NAME_OR_CODE = re.compile(r"[A-Z0-9][A-Za-z0-9]*(?:[ -][A-Z0-9][A-Za-z0-9]*)*")
_TWO_NUMBERS = r"(?i)(?:not ?\(?)?(\d+),(\d+)\)?"
_WILDCARD = re.compile(r"(?i)any|anything|all|else|otherwise")
_COMPARISON_IN_WORDS = r"(?i)(?:under|over|above|below|from|up to|\w+ than|at least|at most|max|min)\.? *-?\d"
_NEGATION = r"(?i)(?:not\s*\((.*)\)|(?:<>|!=)\s*(.*))"
_LIKE_A_TEST = re.compile(
    r"(?i)^(?:[<>=!~¬]|(?:not|in|except|between|neither|either|other than|all but|any but|anything but)[\s(\[])"
    r"|^\[.*\]$|\s(?:or|to)\s|\.\.|[*,;|]"
)


def as_written(statement: Statement, declarations: Mapping[str, Declaration], results: Collection[str]) -> Page:
    """Return the translated text, with each row on its line number in the file.

    The columns for `results` are conclusions without `then`.
    """
    path, name = statement.table_file(), statement.form.children[1].text
    local = local_names(statement.page, declarations)
    own_keys = set(map(name_key, statement.page.prefixed))
    shared = {name: each for name, each in declarations.items() if not own_keys or name_key(name) not in own_keys}
    declarations = shared | {written: declarations[full] for full, written in local.items()}
    results = {local.get(each, each) for each in results}
    text = statement.page.in_memory.get(os.path.realpath(path)) or _translated(path, name, declarations, results)
    return Page(Source(str(path), text))


def _translated(path: Path, name: str, declarations: Mapping[str, Declaration], results: Collection[str]) -> str:
    def is_result(saved: str) -> bool:
        return translator.heading(saved).partition("(")[0] in results

    translator = _Translator(declarations)
    header, *body = read_grid(path, name, translator.is_text, translator.type_of, is_result)
    headings = [translator.heading(cell) for cell in header.cells]
    kept = [column for column, heading in enumerate(headings) if not translator.is_remark(heading)]
    saved = list(zip(*[row.cells for row in body], strict=True)) or [()] * len(headings)
    columns: list[Iterable[str]] = []
    faults: list[tuple[int, int, InputError]] = []
    for column in kept:
        read, texts = translator.reader(headings[column]), dict.fromkeys(saved[column], "")
        try:
            for cell in texts:
                texts[cell] = read(cell)
        except InputError as error:
            faults.append((saved[column].index(cell), column, error))
        columns.append(chain([headings[column]], map(texts.__getitem__, saved[column])))
    if faults:
        place, column, fault = min(faults)
        row = body[place]
        message = f"line {row.line}, column {header.cells[column]}: {fault.message}"
        raise InputError(fault.code, message, Span(Source(str(path)), row.line, row.columns[column]), fault.hint)
    # In a file of records, such as JSON, the header has no line of its own, so one is added.
    added = int(header.line == 0)
    lines = [""] * ((body or [header])[-1].line + added)
    for row, cells in zip([header, *body], map(" | ".join, zip(*columns, strict=True)), strict=True):
        lines[row.line + added - 1] = f"| {cells} |"
    return "\n".join(lines)


def _parsed(goal: str, text: str) -> Form | None:
    if "#" not in text or '"' in text:
        with suppress(Stuck, Error):
            return parser().parse(goal, Page(Source("", text)), 0, len(text))
    return None


def _means_null(text: str, wanted: Type) -> bool:
    """For the types under which any other word is text."""
    return wanted.optional and wanted.kind in ("text", "any") and text.lower() in ("null", "none")


class _Translator:
    def __init__(self, declarations: Mapping[str, Declaration]) -> None:
        self._declarations = declarations
        self._by_key = {name_key(name): name for name in ("priority", *declarations)}

    def heading(self, text: str) -> str:
        """`Household Size` is `household_size`."""
        prefix = "then " if text.startswith("then ") else ""
        text = text.translate(_SIGNS).removeprefix(prefix)
        name, bracket, rest = text.partition("(")
        if name not in self._declarations and name_key(name) in self._by_key:
            return prefix + self._by_key[name_key(name)] + bracket + rest
        if prefix and name not in self._declarations:
            return prefix + "_".join(name.split()) + bracket + rest
        return prefix + text

    def is_text(self, saved: str) -> bool:
        """Whether a column's cells must not be read as numbers or dates: 250.00 may be a code."""
        heading, wanted = self.heading(saved), self.type_of(saved)
        words = wanted.kind == "one of" and all(isinstance(choice, str) for choice in wanted.choices)
        return wanted.kind == "text" or words or self.is_remark(heading)

    def type_of(self, saved: str) -> Type:
        return self._type(self.heading(saved).removeprefix("then "))

    def is_remark(self, heading: str) -> bool:
        """Any other unknown heading is an error: ignoring a misspelt condition would widen its rules."""
        return heading.startswith("#") or (heading not in self._declarations and name_key(heading) in _REMARKS)

    def reader(self, heading: str) -> Callable[[str], str]:
        """Translates the cells of one column. Most cells of a large table are too plain to need the parser."""
        wanted = self._type(heading.removeprefix("then "))
        takes_numbers = wanted.kind == "any" or (wanted.is_numeric and not wanted.choices)

        def read(saved: str) -> str:
            if takes_numbers and PLAIN_TEST.fullmatch(saved):
                return saved
            is_name = wanted.kind == "text" and _NAME_OR_CODE.fullmatch(saved) and saved not in self._declarations
            if is_name and not _means_null(saved, wanted) and not self._could_be_a_test(saved, wanted, True):
                return f'"{saved}"'
            return self._cell(saved, heading)

        return read

    def _cell(self, saved: str, heading: str) -> str:
        text, concluded = saved.translate(_SIGNS), heading.startswith("then ")
        if text in ("", "-", "–", "—") or (text == "*" and not concluded):
            return text and "-"
        wanted = self._type(heading.removeprefix("then "))
        is_untyped = wanted.kind == "any"
        if is_untyped and text.lower() in ("true", "false"):
            return text.lower()
        if _means_null(text, wanted):
            return "null"
        form = _parsed("expression" if concluded else "cell", text)
        if (
            not concluded
            and wanted.erased.kind in ("number", "integer", "any")
            and (pair := re.fullmatch(_TWO_NUMBERS, text))
        ):
            if wanted.kind != "integer":
                raise ambiguous(text, "one number or two", pair.expand(r"Write \1.\2 or \1, \2."))
            return text
        if wanted.kind != "text" and (plain := self._constant(text, wanted)):
            return plain
        if wanted.kind == "one of" and (choices := self._choices(text, wanted)):
            return choices
        if wanted.kind == "text" and not concluded and (test := self._text_test(text, form, wanted)):
            return test
        if wanted.kind == "text":
            is_text = (form is None or '"' not in text) and not self._is_formula(form, concluded)
        else:
            is_prose = (form is None and re.fullmatch(_WORDS_OF_TEXT, text)) or re.fullmatch(r"0\d+", text)
            is_word = form is not None and form.type == "NAME" and text not in self._declarations
            is_text = is_untyped and bool(is_prose or (is_word and not self._is_near_a_name(text)))
        if is_text and not concluded and re.fullmatch(r"not\s*\(.*\)", text):
            return text
        if not concluded and self._could_be_a_test(text, wanted, is_text):
            hint = f'For the text, write {quoted(saved)}. In a test, quote each text: not "a b", "c". For any, type -.'
            raise ambiguous(text, "a test or plain text", hint)
        return quoted(saved) if is_text else text

    def _could_be_a_test(self, text: str, wanted: Type, is_text: bool) -> bool:
        if _WILDCARD.fullmatch(text):
            return text not in self._declarations and wanted.kind in ("text", "any")
        # In a column that is declared as text, `under 5` can only be a label.
        in_words = wanted.kind == "any" and re.match(_COMPARISON_IN_WORDS, text)
        return is_text and bool(in_words or _LIKE_A_TEST.search(text))

    def _text_test(self, text: str, form: Form | None, wanted: Type) -> str | None:
        """`not(New York, Oslo)` or `<> New York` with its operands in quotes; None for any other cell."""
        if not (negation := re.fullmatch(_NEGATION, text)):
            return None
        listed = negation[1] or negation[2] or ""
        if '"' in listed or (negation[2] and self._is_formula(form, False)):
            return f"not({listed})" if negation[1] else f"!= {listed}"
        operands = [operand.strip() for operand in listed.split(",")]
        if not all(operands) or any(_LIKE_A_TEST.search(each) for each in operands) or (negation[2] and operands[1:]):
            raise ambiguous(text, "several different tests", 'Quote each text: not "a b", "c".')
        return "not " + ", ".join(self._text_operand(each, wanted) for each in operands)

    def _text_operand(self, text: str, wanted: Type) -> str:
        if _means_null(text, wanted):
            return "null"
        return text if self._names_a_value(text) else quoted(text)

    def _names_a_value(self, word: str) -> bool:
        found = self._declarations.get(word)
        return found is not None and found.type is not None and not found.fields

    def _is_near_a_name(self, word: str) -> bool:
        return word.lower() in ("yes", "no", "true", "false") or did_you_mean(word, self._declarations) is not None

    def _type(self, heading: str) -> Type:
        found = self._declarations.get(heading.partition("(")[0])
        if found is None or not re.fullmatch(r"[\w.]+(\([^()]*\))?", heading):
            return ANY
        return found.type or BOOLEAN

    def _constant(self, text: str, wanted: Type) -> str | None:
        if wanted.kind not in ("any", "list"):
            with suppress(Error):
                return literal(parse_text(text, wanted, self._declarations), bare_words=False)
        return None

    def _choices(self, text: str, wanted: Type) -> str | None:
        """Members of a `one of` in any letter case, after `not` or `!=`, or several of them."""
        if negation := re.fullmatch(_NEGATION, text):
            text = f"not {negation[1] or negation[2]}"
        sign, listed = re.fullmatch(r"(?i)(not\s|!=|=)?\s*(.*)", text).groups("")  # type: ignore[union-attr]
        members = [self._constant(each, wanted) or "" for each in re.split(r"\s*[,;]\s*|\s+or\s+", listed)]
        return f"{sign.lower().strip()} {', '.join(members)}".strip() if all(members) else None

    def _is_formula(self, form: Form | None, concluded: bool) -> bool:
        """Whether a cell in a column of text is more than text: an expression, a comparison or alternatives."""
        if form is None:
            return False
        parts = descendants(form)
        if any(part.type == "VARIABLE" or (part.type == "call" and self._is_callable(part)) for part in parts):
            return True
        if form.type == "NAME" or (form.type == "cell" and len(parts) == 2 and parts[1].type == "NAME"):
            return self._names_a_value(parts[-1].text)
        words_only = all(
            part.type in ("NAME", "COMMA", "OR", "NOT", "COMPARATOR", "EQUAL", "bound") for part in parts[1:]
        )
        return words_only and not concluded

    def _is_callable(self, call: Form) -> bool:
        return call.name.text in self._declarations or call.name.text in BUILTINS
