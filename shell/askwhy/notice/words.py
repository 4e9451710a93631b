"""Names and values as a member of the public reads them. Where a base has no words for a name, it is spaced out."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal

from askwhy.explain import wording
from askwhy.explain.wording import Shown, Words
from askwhy.model.program import Declaration
from askwhy.model.translation import VALUE, _, authored, ngettext
from askwhy.values import ANY, NULL, Boolean, Fraction, Row, Term, Type, Value, displayed, phrase
from askwhy.values.notation import PLAIN, PRECISE, Style, for_reader

_MOST_LISTED = 10
_PLACES = 6
_SHORTEST_WORD = 3


def spaced(name: str) -> str:
    """Without the prefix of an import, which means nothing to a reader."""
    return wording.spaced(name.rpartition(".")[2])


def named(name: str) -> str:
    """`the wage` for a field or a variable called wage. Nothing for a letter or a position."""
    is_word = name[:1].isalpha() and len(name.rstrip("0123456789")) >= _SHORTEST_WORD
    return _("the {name}", name=spaced(name)) if is_word else ""


def capitalised(text: str) -> str:
    """A word with capitals of its own, such as eBay, is left as it is."""
    rest = text.lstrip("¿¡")
    return text.removesuffix(rest) + rest[:1].upper() + rest[1:] if rest.partition(" ")[0].islower() else text


def sentence(text: str) -> str:
    return capitalised(text) + ("" if text.rstrip('"”').endswith((".", "?", "!", "。")) else ".")


def listed(texts: Sequence[str]) -> str:
    if len(texts) <= _MOST_LISTED:
        return ", ".join(texts)
    first = ", ".join(texts[:_MOST_LISTED])
    return ngettext("{items} and {count} other", "{items} and {count} others", len(texts) - _MOST_LISTED, items=first)


def cited(sources: Iterable[str]) -> str:
    """Several sources as one, with each citation once."""
    return "; ".join(dict.fromkeys(part for source in sources if source for part in source.split("; ")))


def shown(value: Value, kind: Type = ANY, *, is_label: bool = False, style: Style = PLAIN) -> str:
    """A value without any of the rule language's notation. A number that `is_label`, such as a year, is not grouped."""
    style = for_reader(style)
    if type(value) is tuple:
        return listed([shown(item, kind.item or ANY, is_label=is_label) for item in value]) or _("none")
    if type(value) is Boolean or type(value) is bool:
        return _("yes") if value else _("no")
    if value is NULL:
        return _("none")
    if kind is not ANY and (text := displayed(value, kind, style)):
        return _("“{label}”", label=text) if kind.labels and _is_in_sentence_case(text) else text
    if type(value) is Term:
        return phrase(value, shown, style) or _with_details(spaced(value.name), [shown(arg) for arg in value.args])
    if type(value) is str and value.isidentifier() and value.islower():
        return wording.spell(value) if authored(value, VALUE) != value else spaced(value)
    text = wording.spell(value, is_label or kind.kind == "one of", style=style)
    if type(value) is Fraction and "/" in text:
        nearest = Decimal(round(value * 10**_PLACES)).scaleb(-_PLACES)
        return _("about {number}", number=style.number(nearest))
    return text


def _is_in_sentence_case(label: str) -> bool:
    """Such a label, as "An employee" or "I resigned", would not read as part of a sentence. A name would."""
    first, *rest = label.split() or [""]
    return first[:1].isupper() and bool(rest) and rest[-1].islower()


def exactly(value: Value, kind: Type, *, is_label: bool = False) -> str:
    """With enough places for a reader to check a sum or a comparison."""
    return shown(value, kind, is_label=is_label, style=PRECISE)


def _with_details(text: str, details: Sequence[str]) -> str:
    return _("{text} ({details})", text=text, details=", ".join(details)) if details else text


class Vocabulary:
    """The words for a base's names, given their arguments."""

    def __init__(self, declarations: Mapping[str, Declaration]) -> None:
        self.declarations = declarations

    def _filled(self, text: str | None, declared: Declaration, args: Row, *, whole: bool = True) -> str:
        """If it is wanted `whole`, the arguments that the words leave out follow them in brackets."""
        texts = {
            field.name: shown(arg, field.type, is_label=wording.is_label_field(field))
            for field, arg in zip(declared.fields, args, strict=False)
            if arg is not None and type(arg) is not Words
        }
        if not text:
            return _with_details(spaced(declared.name), list(texts.values()))
        used = wording.placeholders(text)
        fields = zip(declared.field_names, args, strict=False)
        row = tuple(Shown(texts[name]) if name in texts else arg for name, arg in fields)
        left_out = [each for name, each in texts.items() if name not in used and (whole or not used)]
        return _with_details(wording.filled(text, declared, wording.with_blanks(declared, row)), left_out)

    def question(self, name: str, args: Row) -> str:
        declared = self.declarations[name]
        text = self._filled(declared.wording, declared, args)
        return capitalised(text) if declared.wording else _("{name}?", name=capitalised(text))

    def label(self, name: str, args: Row) -> str:
        """A noun phrase for a value, or for the answer to a question."""
        declared = self.declarations[name]
        if declared.undated:
            return _("{text} on {day}", text=self.label(declared.undated.name, args[:-1]), day=shown(args[-1]))
        if declared.kind == "question" and declared.wording and not declared.called:
            return _("the answer to “{question}”", question=self.question(name, args))
        return self._filled(declared.called or declared.wording, declared, args).rstrip(".")

    def value(self, name: str, value: Value) -> str:
        declared = self.declarations[name]
        return shown(value, declared.static_type, is_label=wording.is_label(declared))

    def valued(self, name: str, args: Row, value: Value) -> str:
        """That a value or an answer is what it is."""
        declared, label, text = self.declarations[name], self.label(name, args), self.value(name, value)
        is_yes_or_no = type(value) is Boolean or type(value) is bool
        if is_yes_or_no and not (declared.kind == "question" and declared.wording and not declared.called):
            return _("{name}: {value}", name=label, value=text)
        if value == ():
            return _("{subject} is empty", subject=label)
        return _("{subject} is {value}", subject=label, value=text)

    def statement(self, name: str, row: Row, holds: bool) -> str:
        """That a relation holds, or that it does not. None in the row stands for anything."""
        declared = self.declarations[name]
        if declared.undated:
            text = self.statement(declared.undated.name, row[:-1], holds)
            return text if row[-1] is None else _("on {day}, {text}", day=shown(row[-1]), text=text)
        if declared.denial and not holds and None not in row:
            return self._filled(declared.denial, declared, row, whole=False)
        if not declared.wording:
            return _("{name}: {value}", name=self._filled(None, declared, row), value=shown(holds))
        if holds:
            return self._filled(declared.wording, declared, row, whole=False)
        if denied := wording.denied_in_place(declared.wording, declared, row):
            return self._filled(denied, declared, wording.with_blanks(declared, row, denied=True))
        if wording.has_blanks(declared, row):
            return _("there is no case in which {claim}", claim=self._filled(declared.wording, declared, row))
        return wording.stated_as("false", self._filled(declared.wording, declared, row))

    def undecided(self, name: str, args: Row) -> str:
        declared = self.declarations[name]
        if declared.kind != "relation":
            return _("we cannot work out {subject} yet", subject=self.label(name, args))
        if not declared.wording:
            return _("{name}: not decided yet", name=self._filled(None, declared, args))
        return _("we cannot decide yet whether {claim}", claim=self.statement(name, args, True))
