"""Finding what a name stands for and which field an argument fills, within one statement."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence, Set
from pathlib import Path

from askwhy.errors import Error
from askwhy.language.forms import Form, Page
from askwhy.language.vocabulary import AlreadyReported, Vocabulary, so_many_arguments
from askwhy.model.program import Declaration


class Naming:
    def __init__(self, vocabulary: Vocabulary, page: Page, folder: Path | None = None) -> None:
        self.folder = folder
        self.vocabulary = vocabulary
        self.declarations = vocabulary.declarations
        self.errors = vocabulary.errors
        self.page = page
        self.span = page.span
        self.error = page.error
        self.handles: dict[str, str] = {}
        """The relation behind each `as ?x` of the rule in hand."""
        self.faulty_handles: set[str] = set()
        self.in_action = False
        self._variables: list[str] = []
        self._bare_words: list[Form] = []

    def declaration(self, name: Form, advice: str | None = None) -> Declaration:
        if found := self.declarations.get(name.text):
            return found
        raise self.undefined(name, advice)

    def undefined(self, name: Form, advice: str | None = None, *others: Sequence[str]) -> Error:
        if self.vocabulary.in_doubt(name.text):
            return AlreadyReported()
        if name.text in self.vocabulary.symbols:
            advice = "Ask what the formulas imply, as with resolution.proves(...), or declare it as a relation."
            return self.error(name, "undefined-name", f"only formulas speak of {name.text}", advice)
        hint = self.vocabulary.suggest(name.text, self.declarations, *others) or advice
        return self.error(name, "undefined-name", f"nothing defines {name.text}", hint)

    def placed(self, form: Form, name: str, fields: Sequence[str], given: list[Form]) -> list[Form | None]:
        """Each field's argument; None for one that is left out, as it may be once any is given by name."""
        slots: list[Form | None] = [each for each in given if each.type != "named"]
        if len(slots) > len(fields) or (len(slots) == len(given) and len(slots) != len(fields)):
            raise self.wrong_count(form, name, fields, len(given))
        if len(slots) == len(given):
            return slots
        positional = len(slots)
        slots += [None] * (len(fields) - positional)
        for argument in given[positional:]:
            if argument.type != "named":
                raise self.error(argument, "argument-order", "arguments without names must come before named ones")
            label, _, value = argument.children
            position = self.position(label, label.text, name, fields)
            if slots[position] is not None:
                raise self.error(label, "repeated-field", f"{label.text} is given twice")
            slots[position] = value
        return slots

    def position(self, form: Form, field: str, name: str, fields: Sequence[str]) -> int:
        if field in fields:
            return fields.index(field)
        if fields and fields[0] == "1":
            hint = f"Declare {name} to give its fields names: relation {name}({field}, ...)"
        else:
            hint = self.vocabulary.suggest(field, fields) or f"It has: {', '.join(fields) or 'none'}."
        raise self.error(form, "unknown-field", f"{name} has no field {field}", hint)

    def wrong_count(self, form: Form, name: str, fields: Sequence[str], given: int) -> Error:
        found = self.declarations.get(name)
        hint = f"Write {name}({', '.join(fields)})." if fields else f"Write {name} by itself."
        if found and not found.written and found.span:
            hint = f"That is how it is first used, at {found.span}."
        if given > len(fields) and re.search(r"\d,\d{3}\b", self.page.written(form)):
            hint = "Write thousands without a comma: 1000 or 1_000."
        message = f"{name} takes {so_many_arguments(len(fields))}, but has {given or 'none'} here"
        return self.error(form, "wrong-arity", message, hint)

    def refuse_forgotten_marks(self, stated: Set[str]) -> None:
        """A word that no fact has, beside a lone variable of its name or used like one of Prolog's, lacks its `?`."""
        suspects = [form for form in self._bare_words if form.text not in stated]
        if suspects:
            variables, words = Counter(self._variables), Counter(form.text for form in suspects)
            for form in suspects:
                word = form.text
                if variables[word] == 1 or (word in ("X", "Y", "Z") and words[word] > 1):
                    hint = f'Type ?{word} for the variable, or "{word}" in quotes for the text.'
                    raise self.error(form, "missing-question-mark", f"{word} is text here, not a variable", hint)
