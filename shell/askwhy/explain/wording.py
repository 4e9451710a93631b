"""Names and values as they read in a sentence, in the base's own words where it has any."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from datetime import date
from decimal import Decimal
from functools import lru_cache, partial, wraps
from itertools import chain, repeat
from pathlib import PurePath

from askwhy.errors import Span
from askwhy.explain.marking import current_mark
from askwhy.explain.rulebook import HIDDEN, Bindings
from askwhy.goals.node import Status
from askwhy.goals.text import is_negative
from askwhy.model.program import Declaration, Field, Reaction, Rule
from askwhy.model.syntax import Node, variable_types
from askwhy.model.translation import N_, NAME, SOURCE, VALUE, _, and_more, authored, reader_language
from askwhy.model.unknown import Unknown
from askwhy.values import (
    ANY,
    PLACEHOLDER,
    Fraction,
    Item,
    Row,
    Term,
    Type,
    Value,
    displayed,
    literal,
    phrase,
    plain,
    readable,
    with_texts,
    with_unit,
)
from askwhy.values.notation import PLAIN, Style, for_reader
from askwhy.values.numbers import approximately

_MOST_ITEMS = 10
_SPELT_ALIKE_IF_EQUAL = frozenset([int, Fraction, str, date])
_LABEL_NAME = re.compile(r"(?:^|_)(?:year|id|zip|postcode|code)$", re.IGNORECASE)
# "X is Y" is safely denied by "X is not Y" only if X is one thing and nothing in Y widens or joins the claim.
_SUBJECT = r"^(\{\w+\}|it|you|(?:the|its|your)(?: (?!that |who|which |whe)[\w-]+){1,2}?)"
_SIMPLE_CLAUSE = re.compile(_SUBJECT + r" (is|are|was|were)( not)?(?= )", re.IGNORECASE)
_WIDENING = re.compile(
    r"[,;:.]|\b(?:and|or|but|not|no|nor|never|some\w*|any\w*|all|every\w*|each|only|also|still|already|if|unless|when"
    r"|because|so|either|neither|often|probably|possibly|usually|always)\b",
    re.IGNORECASE,
)
_SIMPLE_ACTION = re.compile(r"^(\{\w+\}|it|the \w+) (passes|meets|qualifies|needs|has(?= an? ))(?= |$)", re.IGNORECASE)
_OWN_ACTION = re.compile(r"^(you) (?=(?:pass|meet|qualify|need|get|have an?)\b)", re.IGNORECASE)
_OWN_ABILITY = re.compile(r"^(you) can (?=get |claim |apply |have |use )", re.IGNORECASE)
_STEMS = {"passes": "pass", "meets": "meet", "qualifies": "qualify", "needs": "need", "has": "have"}
_PRONOUNS = {
    "who": (N_("someone"), N_("anyone")),
    "what": (N_("something"), N_("anything")),
    "where": (N_("somewhere"), N_("anywhere")),
    "when": (N_("some time"), N_("any time")),
}
# Words that describe an argument bring their own article, and are not an amount to put a currency sign before.
_BEFORE_FIELD = r"(?:\b(?:[Tt]he|[Aa]n?) |[$£€¥])(?=\{%s\})"


class Words(str):
    """Stands in a row for an argument that is described, not known."""


class Shown(str):
    """Stands in a row for an argument that is already in words."""


def is_label(declaration: Declaration) -> bool:
    """Whether its numbers name things, as a year does, and so take no thousands separators."""
    declaration = declaration.undated or declaration
    return (declaration.type is not None and declaration.type.kind == "one of") or names_label(declaration.name)


@lru_cache(4096)
def names_label(name: str) -> bool:
    return _LABEL_NAME.search(name) is not None and not name.endswith(("per_year", "a_year"))


def spell(value: Value, label: bool = False, whole: bool = False, *, as_type: Type = ANY, style: Style = PLAIN) -> str:
    """A value in a sentence, as its static type shows it. A long list is cut short, unless it is wanted `whole`."""
    if type(value) in _SPELT_ALIKE_IF_EQUAL:
        text = _recently_spelt(value, label, as_type, style, reader_language())
    else:
        text = _spelt(value, label, whole, as_type, for_reader(style))
    return mark(text, value, label, as_type, style) if (mark := current_mark()) else text


@lru_cache(4096, typed=True)
def _recently_spelt(value: Value, label: bool, as_type: Type, style: Style, _language: object) -> str:
    return _spelt(value, label, False, as_type, for_reader(style))


def _spelt(value: Value, label: bool, whole: bool, as_type: Type, style: Style) -> str:
    if type(value) is tuple:
        items = [
            spell(item, label, whole, as_type=as_type.item or ANY, style=style)
            for item in value[: None if whole else _MOST_ITEMS]
        ]
        rest = and_more(value, len(items), ", ")
        return f"[{', '.join(items)}{rest}]"
    if as_type is not ANY and (text := displayed(value, as_type, style)):
        return text
    if type(value) is Term:
        part = partial(spell, label=label, whole=whole)
        return phrase(value, part, style) or f"{value.name}({', '.join(map(part, value.args))})"
    if isinstance(value, str):
        return (authored(value, VALUE) if type(value) is str else value) if value.strip() else literal(value)
    # In another language a date or a decimal has its local form even as a label.
    text = plain(value, style) if label and (type(value) is int or not style.language) else readable(value, style)
    return approximately(value, style) or text


def spell_fully(value: Value, label: bool = False, *, as_type: Type = ANY) -> str:
    """With a decimal near a fraction that has no exact one."""
    text = spell(value, label, as_type=as_type)
    if type(value) is Fraction and "/" in text:
        near = Decimal(f"{Decimal(value.numerator) / value.denominator:.{2 if abs(value) >= 1 else 4}f}")
        return _("{fraction} (about {number})", fraction=text, number=for_reader().number(near))
    return text


def spaced(name: str) -> str:
    return authored(name.replace("_", " ").strip() or name, NAME)


def variable(name: str) -> str:
    """`the rate` for ?rate, and `N` for ?n."""
    if name in _PRONOUNS:
        return _(_PRONOUNS[name][0])
    return _("the {name}", name=spaced(name)) if len(name.rstrip("0123456789")) > 2 else name.upper()


def _argument(value: Value, static_type: Type) -> str:
    return value.label if type(value) is Item else with_unit(value, static_type)


def written(name: str, row: Row, types: Sequence[Type] = ()) -> str:
    """`name(a, b)`, with `_` for what is free. Given the `types` of the fields, amounts have their units."""
    args = [
        "_" if value is None else value if type(value) is Words else _argument(value, kind)
        for value, kind in zip(row, chain(types, repeat(ANY)), strict=False)
    ]
    return f"{name}({', '.join(args)})" if args else name


def _as_written(declaration: Declaration, row: Row) -> str:
    return written(declaration.name, row, declaration.static_types)


def filled(wording: str, declaration: Declaration, row: Row) -> str:
    wording = authored(wording, declaration.name)
    if "{" not in wording and "}" not in wording:
        return wording
    texts = {}
    for field, value in zip(declaration.fields, row, strict=False):
        texts[field.name] = _field_text(field, value)
        if type(value) is Words:
            wording = re.sub(_BEFORE_FIELD % field.name, "", wording)
    return with_texts(wording, texts)


def _sentence(wording: str, declaration: Declaration, row: Row) -> str:
    """The wording for a row. Fields that it leaves out follow in brackets, since a rule may filter on them."""
    text, named = filled(wording, declaration, row), placeholders(wording)
    if len(named) == len(row):
        return text
    omitted = [
        f"{spaced(field.name)}: {_field_text(field, value)}"
        for field, value in zip(declaration.fields, row, strict=True)
        if field.name not in named and value is not None
    ]
    return f"{text} ({', '.join(omitted) if named else _as_written(declaration, row)})" if omitted else text


def is_label_field(field: Field) -> bool:
    return field.type.kind != "number" or names_label(field.name)


def _field_text(field: Field, value: Value) -> str:
    return value if type(value) is Shown else spell(value, is_label_field(field), as_type=field.type)


@lru_cache(4096)
def placeholders(wording: str) -> frozenset[str]:
    return frozenset(filter(None, PLACEHOLDER.findall(wording)))


Worded = Callable[[Declaration, Row], str]


def _with_date(pattern: str) -> Callable[[Worded], Worded]:
    """Lets a function word a dated form too: as the name that it belongs to, with the date set into `pattern`."""

    def decorate(word: Worded) -> Worded:
        @wraps(word)
        def worded(declaration: Declaration, row: Row) -> str:
            if declaration.undated is None:
                return word(declaration, row)
            return _(pattern, text=word(declaration.undated, row[:-1]), day=spell(row[-1] or Words(_("some day"))))

        return worded

    return decorate


def question(declaration: Declaration, args: Row) -> str:
    return _sentence(declaration.wording, declaration, args) if declaration.wording else _as_written(declaration, args)


@_with_date(N_("{text} on {day}"))
def noun(declaration: Declaration, args: Row) -> str:
    """A value, or a question that has a type."""
    if declaration.kind == "value" and declaration.wording:
        return _sentence(declaration.wording, declaration, args)
    if declaration.called:
        return _sentence(declaration.called, declaration, args)
    name = spaced(declaration.name)
    if len(args) == 1 and isinstance(args[0], str | Item):
        return _("{owner}'s {name}", owner=spell(args[0]), name=name)
    texts = (spell(arg, True, as_type=field.type) for arg, field in zip(args, declaration.fields, strict=False))
    return _("{name} for {arguments}", name=name, arguments=", ".join(texts)) if args else name


@_with_date(N_("on {day}, {text}"))
def claim(declaration: Declaration, row: Row) -> str:
    """That a relation holds, or that a yes/no question is answered yes."""
    if declaration.kind == "question":
        return _('the answer to "{question}" is yes', question=question(declaration, row))
    if not declaration.wording:
        return _("{statement} holds", statement=_as_written(declaration, row))
    return _sentence(declaration.wording, declaration, with_blanks(declaration, row))


@_with_date("{text}")
def fact(declaration: Declaration, row: Row) -> str:
    if declaration.wording:
        return _("{claim} (a stated fact)", claim=claim(declaration, row))
    return _("{statement} is a fact", statement=_as_written(declaration, row))


@_with_date(N_("on {day}, {text}"))
def denial(declaration: Declaration, row: Row) -> str:
    if declaration.kind == "question":
        return _('the answer to "{question}" is no', question=question(declaration, row))
    if declaration.denial and None not in row:
        return _sentence(declaration.denial, declaration, row)
    if not declaration.wording:
        message = N_("nothing matches {statement}") if None in row else N_("{statement} does not hold")
        return _(message, statement=_as_written(declaration, row))
    if denied := denied_in_place(declaration.wording, declaration, row):
        return _sentence(denied, declaration, with_blanks(declaration, row, denied=True))
    if has_blanks(declaration, row):
        return _("there is no case in which {claim}", claim=claim(declaration, row))
    return stated_as("false", claim(declaration, row))


def has_blanks(declaration: Declaration, row: Row) -> bool:
    """Whether the wording names a field that is free."""
    return None in row and with_blanks(declaration, row) != row


def with_blanks(declaration: Declaration, row: Row, *, denied: bool = False) -> Row:
    """The row with words such as `some person`, or `any person`, for the free fields that the wording names."""
    if None not in row:
        return row
    named = placeholders(declaration.wording or "")
    fields = zip(declaration.field_names, row, strict=False)
    return tuple(Words(_blank(name, denied)) if value is None and name in named else value for name, value in fields)


def _blank(field: str, denied: bool) -> str:
    if field in _PRONOUNS or len(field.rstrip("0123456789")) <= 2:
        return _(_PRONOUNS.get(field, _PRONOUNS["what"])[denied])
    return _("any {name}", name=spaced(field)) if denied else _("some {name}", name=spaced(field))


def denied_in_place(wording: str, declaration: Declaration, row: Row) -> str | None:
    """The opposite of a simple English sentence. None for any other, whose meaning could change."""
    free = [f"{{{name}}}" for name, value in zip(declaration.field_names, row, strict=False) if value is None]
    denied = opposite(wording)
    if denied and reader_language() and any(blank in denied for blank in free):
        return None  # the words for a blank, and where they may stand, are English
    # "Any person is not a parent" would not say that nobody is.
    is_after_not = denied and all(denied.find(blank) > denied.find(" not ") >= 0 for blank in free if blank in denied)
    return denied if is_after_not else None


@lru_cache(4096)
def opposite(wording: str) -> str | None:
    clause = _SIMPLE_CLAUSE.match(wording)
    rest = f"{clause[1]} {wording[clause.end() :]}" if clause else wording
    if _WIDENING.search(PLACEHOLDER.sub("", rest)):
        return None
    if clause:
        return f"{clause[1]} {clause[2]}{'' if clause[3] else ' not'}{wording[clause.end() :]}"
    if found := _SIMPLE_ACTION.match(wording):
        return f"{found[1]} does not {_STEMS[found[2].lower()]}{wording[found.end() :]}"
    if _OWN_ABILITY.match(wording):
        return _OWN_ABILITY.sub(r"\1 cannot ", wording)
    return _OWN_ACTION.sub(r"\1 do not ", wording) if _OWN_ACTION.match(wording) else None


def stated_as(status: Status, claimed: str) -> str:
    if status == "unknown":
        return _("it is not known whether {claim}", claim=claimed)
    if status == "true":
        return claimed
    if is_negative(claimed):
        return _('the statement "{claim}" is false', claim=claimed)
    return _("it is not true that {claim}", claim=claimed)


def title(rule: Rule | Reaction) -> str:
    table = rule.table if isinstance(rule, Rule) else None
    if isinstance(rule, Rule) and table and rule.row:
        name = _("row {row} of table {table}", row=rule.row, table=table)
    else:
        name = _("table {table}", table=table) if table else _("rule {name}", name=rule.name)
    return with_source(name, rule.source)


def with_source(title: str, source: str | None) -> str:
    return f"{title} ({cited(source)})" if source else title


def cited(source: str) -> str:
    return authored(source, SOURCE)


def place(span: Span) -> str:
    return f"{PurePath(span.source.name).name}:{span.line}"


def for_case(text: str, case: str) -> str:
    return _("{text} for {case}", text=text, case=case) if case else text


def case(bindings: Bindings, given: Bindings, *conditions: Node) -> str:
    """`p = ann, q = 3`: what sets one match of some conditions apart from the others."""
    if not bindings:
        return ""
    own = {
        name: value
        for name, value in bindings.items()
        if name not in given and not name.startswith(HIDDEN) and type(value) is not Unknown
    }
    simple = {name: value for name, value in own.items() if type(value) is not Term}
    types = variable_types(*conditions) if own else {}
    texts = {name: spell(value, True, as_type=types.get(name, ANY)) for name, value in (simple or own).items()}
    return ", ".join(f"{spaced(name)} = {text}" for name, text in texts.items())
