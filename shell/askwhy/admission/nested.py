"""Flattens a nested case into answers that are keyed by items.

A mapping or an object where an item is wanted describes one: its `id`, its `name`, and its answers to the questions
about it. Anything else there is a reference. References are resolved last, so they may point forward.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple, Protocol

from askwhy.admission.roster import Entities, Roster, is_list
from askwhy.engine.store import Answers
from askwhy.errors import InputError, did_you_mean, errors_at
from askwhy.model.limits import MAX_NESTING
from askwhy.model.program import Declaration
from askwhy.values import UNKNOWN, Item, Row, Type, Value, is_unknown, quoted, same, statement
from askwhy.values.core import too_deep
from askwhy.values.entities import as_id, entity_of, is_bare, items_in
from askwhy.values.histories import is_history
from askwhy.values.notation import name_key
from askwhy.values.objects import fields_in

_OWN_FIELDS = ("id", "name")
# Each item of a batch has the same extra fields.
_resemblance, _name_key = lru_cache(1024)(did_you_mean), lru_cache(1024)(name_key)


class AnswerReader(Protocol):
    """Converts the leaves of a case. Errors name their place as `what`."""

    def key(self, expected: Type, key: object, what: str) -> Value: ...

    def answer(self, declaration: Declaration, args: Row, item: object, what: str) -> Value:
        """The answer; `UNKNOWN` for "don't know", and None if the case leaves the question open."""


class PlacedRecord(dict[str, Any]):
    """An item's fields from a row of a sheet. Errors name its `place` there."""

    place: str


class _Described(NamedTuple):
    item: Item
    path: str
    owner: Item | None
    place: str
    """What it is to its owner: "job 3", or "carer"."""
    is_positional: bool


@dataclass(slots=True)
class _Given:
    declaration: Declaration
    args: Row
    answer: Any
    path: str
    is_checked: bool = False
    """Whether the answer is a list of items that are described right there, which needs no more work."""
    may_refer: bool = True
    """False for a field of an item that is about no other item, and so has no reference to resolve."""


class _Slot(NamedTuple):
    """A place in the case where an item is wanted."""

    declaration: Declaration
    args: Row
    path: str
    position: int | None
    owners: tuple[Item, ...]
    """The items that it is nested in, outermost first."""


class NestedCase:
    """One case. `earlier` are the answers that it adds to, whose items it may refer to.

    With `loose_names`, as for a data file, fields match in any letter case, and those like no question are ignored.
    """

    def __init__(self, entities: Entities, reader: AnswerReader, earlier: Answers, *, loose_names: bool = False):
        self._entities = entities
        self._reader = reader
        self._earlier = earlier
        self._loose_names = loose_names
        self._given: list[_Given] = []
        self._described: dict[Item, _Described] = {}
        self._kept: list[Item] = []
        """The items that it names in full but does not describe anew."""
        self._replaced: set[tuple[str, Row]] = set()
        self._so_far = entities.roster(earlier)
        self._by_object: dict[int, tuple[object, Item]] = {}
        self._open_objects: list[int] = []
        self._referring: list[tuple[Declaration, Row, Any, str, tuple[Item, ...]]] = []
        self.roster = self._so_far
        """The items of the case, once `answers` has been called."""

    def add_all(self, given: Iterable[tuple[Declaration, Row, Any]]) -> None:
        """Take questions, each with its first arguments if any, and what the case has for it."""
        for declaration, args, answer in sorted(given, key=lambda each: len(each[0].fields)):
            path = statement(declaration.name, args)
            self._add(declaration, [*args, *[None] * (len(declaration.fields) - len(args))], answer, path, ())

    def _add(self, declaration: Declaration, args: list[Value], given: Any, path: str, owners: Row) -> None:
        """A mapping gives the arguments that are still None, as its keys."""
        left = [position for position, arg in enumerate(args) if arg is None]
        if not left:
            entry = declaration, tuple(args), given, path, owners
            if declaration.name in self._entities.giving and declaration.name not in self._entities.introducing:
                self._referring.append(entry)
            else:
                self._take(*entry)
        elif isinstance(given, Mapping):
            for key, inner in given.items():
                filled, place = args.copy(), f"{path}.{key}" if str(key).isidentifier() else f"{path}[{_key(key)}]"
                parts = key if isinstance(key, tuple) and 1 < len(key) <= len(left) else (key,)
                for position, part in zip(left, parts, strict=False):
                    filled[position] = self._reader.key(declaration.fields[position].type, part, place)
                self._add(declaration, filled, inner, place, owners)
        elif not is_unknown(given) and given != "":
            field = declaration.fields[left[0]].name
            message = f"{path} needs a mapping from each {field} to its answer"
            raise InputError("bad-value", message, None, f'For example: {{"{declaration.name}": {{"ann": …}}}}')

    def _take(self, declaration: Declaration, args: Row, given: Any, path: str, owners: Row) -> None:
        place, is_checked = len(self._given), False
        if declaration.name in self._entities.giving:
            slot = _Slot(declaration, args, path, None, owners)
            if declaration.varies and is_history(given):
                given = {
                    day: self._items(each, slot._replace(path=f"{path}[{_key(day)}]")) for day, each in given.items()
                }
            else:
                given = self._items(given, slot)
                is_checked = type(given) is list and is_list(declaration) and self._are_new(given)
        self._given.insert(place, _Given(declaration, args, tuple(given) if is_checked else given, path, is_checked))

    def _are_new(self, items: list[Any]) -> bool:
        return all(type(item) is Item for item in items) and len(self._described.keys() & items) == len(items)

    def _items(self, given: Any, slot: _Slot) -> Any:
        """The answer, with an item in place of each description."""
        if not is_list(slot.declaration):
            return self._item(given, slot)
        if not isinstance(given, list | tuple) or fields_in(given) is not None:
            if fields_in(given) is not None and not is_unknown(given):
                raise InputError("wrong-type", f"{slot.path} must be a list", None, "Put it in brackets: [{…}].")
            return given
        declaration, args, path, _, owners = slot
        return [
            self._item(each, _Slot(declaration, args, f"{path}[{at}]", at, owners)) for at, each in enumerate(given)
        ]

    def _item(self, given: Any, slot: _Slot) -> Any:
        fields = None if is_unknown(given) else fields_in(given)
        if fields is None:
            self._kept += [given] if type(given) is Item and not is_bare(given) else []
            return given
        introduces = slot.declaration.name in self._entities.introducing
        if id(given) in self._by_object and (not introduces or id(given) in self._open_objects):
            return self._by_object[id(given)][1]
        if len(self._open_objects) >= MAX_NESTING // 2:
            raise InputError("limit-nesting", f"{slot.path[:60]}…: {too_deep().message}")
        kind = self._entities.giving[slot.declaration.name]
        path = f"{slot.path} ({given.place})" if type(given) is PlacedRecord else slot.path
        fields = self._matched(fields, kind, path, is_strict=fields is given)
        item = self._identified(fields, kind, slot)
        self._by_object.setdefault(id(given), (given, item))
        self._open_objects.append(id(given))
        owners, questions = (*slot.owners, item), self._entities.about[kind]
        plain = self._entities.plain
        for name, answer in fields.items():
            if not (question := questions.get(name)):
                continue
            if name in plain:
                self._given.append(_Given(question, (item,), answer, f"{path}.{name}", False, False))
            else:
                args = [item] if len(question.fields) == 1 else _arguments(question, owners)
                self._add(question, args, answer, f"{path}.{name}", owners)
        self._open_objects.pop()
        return item

    def _matched(self, fields: Mapping[Any, Any], kind: str, path: str, *, is_strict: bool) -> Mapping[str, Any]:
        """The fields by the names of their questions. A misspelt one would otherwise pass for a missing answer."""
        questions = self._entities.about[kind]
        strangers = [name for name in fields if name not in questions and name not in _OWN_FIELDS]
        if not strangers:
            return fields
        matched, names = dict(fields), {_name_key(name): name for name in (*_OWN_FIELDS, *questions)}
        for name in strangers if self._loose_names else ():
            if (meant := names.get(_name_key(str(name)))) and meant not in matched:
                matched[meant] = matched.pop(name)
        for name in (each for each in strangers if matched.get(each) is not None):
            hint = _resemblance(str(name), tuple(each for each in questions if each not in matched))
            declared = self._entities.declarations.get(name)
            if declared and any(field.type.entity == kind for field in declared.fields):
                hint = f"{name} is a {declared.kind}, not a question. Give its rows at the top of the case."
            if hint or (is_strict and not self._loose_names):
                hint = hint or f"The fields of {kind} are: {', '.join(names.values())}."
                raise InputError("unknown-field", f"{path}: {kind} has no field {name}", None, hint)
        return matched

    def _identified(self, fields: Mapping[str, Any], kind: str, slot: _Slot) -> Item:
        given_id, name = _word(fields, "id", slot.path), _word(fields, "name", slot.path)
        question = slot.declaration.name
        owner = slot.owners[-1] if slot.owners else next(items_in(slot.args), None)
        if owner and not slot.owners:
            with errors_at(slot.path):
                owner = self._so_far.find(owner) or owner
        item = Item(kind, given_id or _position_id(slot, owner), name)
        if earlier := self._described.get(item):
            has_answers = not self._entities.about[kind].keys().isdisjoint(fields.keys() - _OWN_FIELDS)
            is_second = has_answers and question in self._entities.introducing
            if is_second or not given_id or name not in (None, earlier.item.name):
                message = f"{earlier.path} and {slot.path} both have the id {quoted(item.id)}"
                hint = f"Give each {kind} an id of its own. If they are the same one, give only the id the second time."
                raise InputError("repeated-item", message, None, hint)
            return earlier.item
        known = self._so_far.with_id(item) if given_id else None
        if known and name in (None, known.name) and not is_bare(known):
            self._kept.append(known)
            return known
        place = question.replace("_", " ") if slot.position is None else f"{kind} {slot.position + 1}"
        self._described[item] = _Described(item, slot.path, owner, place, not given_id)
        self._replaced.add((question, slot.args))
        self._so_far.add(item, replace=True)
        return item

    def answers(self) -> Answers:
        """All that was added, checked and resolved. None takes back an earlier answer."""
        for entry in self._referring:
            self._take(*entry)
        self.roster = roster = self._entities.roster(self._earlier, self._replaced)
        roster.introduce(tuple(self._kept))
        _label(list(self._described.values()), roster)
        for item in self._described:
            roster.add(item, replace=True)
        checked = self._reader.answer
        read = [
            (each, each.answer if each.is_checked else checked(each.declaration, each.args, each.answer, each.path))
            for each in self._given
        ]
        self._introduce_words(read)
        # A position says nothing of who held it before, so what was said of that item is not said of this one.
        moved = {each.item for each in self._described.values() if each.is_positional}
        earlier = self._earlier.items() if moved else ()
        stale = [key for key, answer in earlier if not moved.isdisjoint(items_in((*key[1], answer)))]
        answers: Answers = {}
        for given, answer in read:
            if answer is not None:
                self._store(answers, given, answer)
        return answers | {key: None for key in stale if key not in answers}

    def rows(self, name: str, rows: list[Row]) -> list[Row]:
        """The rows that the case gives a relation or a value, with their references resolved."""
        declared = self._entities.declarations[name]
        if not any(map(entity_of, (declared.type, *(field.type for field in declared.fields)))):
            return rows
        with errors_at(name):
            return list(map(self.roster.resolved, rows))

    def _introduce_words(self, read: Sequence[tuple[_Given, Value]]) -> None:
        """In the flat form, the words in `people` are the people. Beside descriptions, a word is only a reference."""
        entities, roster = self._entities, self.roster
        described, known = {item.kind for item in self._described}, set(roster.complete)
        for given, answer in read:
            if not given.is_checked and (kind := entities.giving.get(given.declaration.name)):
                is_flat = kind not in (described if is_list(given.declaration) else known)
                introduces = is_flat and given.declaration.name in entities.introducing
                with errors_at(given.path):
                    roster.introduce(tuple(item for item in items_in(answer) if introduces or not is_bare(item)))
                if introduces and type(answer) is tuple and answer:
                    roster.complete.add(kind)

    def _store(self, answers: Answers, given: _Given, answer: Value) -> None:
        declaration, args = given.declaration, given.args
        if given.may_refer and not all(type(arg) is Item and not is_bare(arg) for arg in args):
            with errors_at(given.path):
                args = self.roster.resolved(args)
        if not given.is_checked and declaration.name in self._entities.giving and answer is not UNKNOWN:
            with errors_at(given.path):
                answer = self.roster.resolved(answer)
            if type(answer) is tuple and declaration.type:
                declaration.type.check_answer(answer, given.path)  # an id and a name may be one item
        key = declaration.name, args
        earlier = answers.setdefault(key, answer)
        if earlier is not answer and answer is not UNKNOWN and not same(earlier, answer):
            if earlier is not UNKNOWN:
                raise InputError("conflict", f"{given.path}: {statement(*key)} is given two different answers")
            answers[key] = answer


def _key(key: object) -> str:
    return quoted(key) if isinstance(key, str) else str(key)


def _word(fields: Mapping[str, Any], field: str, path: str) -> str | None:
    """An id or a name."""
    if (given := fields.get(field)) is None or (isinstance(given, str) and not given.strip()):
        return None
    if (word := as_id(given)) is None:
        raise InputError("wrong-type", f"{path}.{field} must be text or a whole number, but is {str(given)[:60]}")
    return word


def _position_id(slot: _Slot, owner: Item | None) -> str:
    """`people[0]`, or for its second job `people[0].jobs[1]`. An owner with an id gives `p1.jobs[1]`."""
    if owner is None or slot.declaration.varies or len(slot.args) > 1:
        return slot.path
    return f"{owner.id}.{slot.declaration.name}" + ("" if slot.position is None else f"[{slot.position}]")


def _arguments(question: Declaration, owners: Sequence[Item]) -> list[Value]:
    """The first field of each entity is the nearest enclosing item of it. The other fields are None."""
    nearest = {item.kind: item for item in owners}
    return [nearest.pop(field.type.entity or "", None) for field in question.fields]


def _label(described: Sequence[_Described], others: Roster) -> None:
    """Give each item a label that no other item of its entity has. Owners come before what they own."""
    owners: dict[tuple[str, str | None], list[Item | None]] = {}
    for each in described:
        owners.setdefault((each.item.kind, each.item.name), []).append(each.owner)
    have_one_owner = {key for key, found in owners.items() if len(set(found)) == 1}
    taken: set[tuple[str, str]] = set()

    def is_free(item: Item, label: str) -> bool:
        named = others.named(item.kind, label)
        return (item.kind, label) not in taken and (not named or all(other == item for other in named))

    for item, _, owner, place, _ in described:
        in_full = f"{place} of {owner.label}" if owner else place
        key = item.kind, item.name
        if item.name is None:
            labels = [in_full]
        elif len(owners[key]) == 1:
            labels = [item.name, f"{item.name} ({in_full})"]
        else:
            labels = [*[f"{item.name} ({place})"] * (key in have_one_owner), f"{item.name} ({in_full})"]
        for label in labels:
            if is_free(item, label):
                break
        else:
            label = f"{item.name or in_full} ({item.id})"
        item.label = label
        taken.add((item.kind, item.label))
