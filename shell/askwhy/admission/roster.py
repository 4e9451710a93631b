"""The items that a case has, and what a reference to one of them means."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from typing import Any, TypeVar

from askwhy.engine.store import Answers, BaseFacts, Store
from askwhy.errors import InputError, did_you_mean
from askwhy.model.program import Declaration, Fact
from askwhy.model.syntax import Constant, Node, children, rebuilt
from askwhy.values import Item, Row, Value, quoted
from askwhy.values.entities import entity_of, is_bare, items_in, with_items

_Node = TypeVar("_Node", bound=Node)

_MOST_LISTED = 8


class Entities:
    """How a base uses its entities."""

    def __init__(self, base_facts: BaseFacts) -> None:
        self._base_facts = base_facts
        program = base_facts.compiled.program
        self.declarations = program.declarations
        questions = [each for each in program.authored_declarations.values() if each.kind == "question"]
        self.giving = {each.name: kind for each in questions if (kind := entity_of(each.type))}
        """The questions whose answers are items, each with its entity."""
        self.about: dict[str, dict[str, Declaration]] = {kind: {} for kind in program.entities}
        """For each entity, the questions that an item of it can answer in a nested case."""
        for question in questions:
            for field in question.fields:
                if field.type.entity:
                    self.about[field.type.entity][question.name] = question
        self.questions = set(self.giving).union(*self.about.values())
        self.plain = {name for name in self.questions - self.giving.keys() if len(self.declarations[name].fields) == 1}
        """The questions about one item whose answers are not items."""
        self.introducing = {name for name in self.giving if self._introduces(self.declarations[name])}
        """The questions that bring new items into a case, as `people` does. The others choose among those."""

    def _introduces(self, question: Declaration) -> bool:
        def rank(each: Declaration) -> tuple[int, bool]:
            return len(each.fields), not is_list(each)

        others = (self.declarations[name] for name, kind in self.giving.items() if kind == self.giving[question.name])
        return not question.fields or not any(is_list(other) and rank(other) < rank(question) for other in others)

    @cached_property
    def own_items(self) -> frozenset[Item]:
        """The items in the base's own facts and answers."""
        found = set(items_in(tuple((*args, answer) for (_, args), answer in self._base_facts.answers.items())))
        for name, table in self._base_facts.tables.items():
            declared = self.declarations[name]
            if entity_of(declared.type) or any(entity_of(field.type) for field in declared.fields):
                found.update(items_in(tuple(table.rows)))
        return frozenset(found)

    def roster(self, answers: Answers, without: Collection[tuple[str, Row]] = ()) -> Roster:
        """The items that these answers give."""
        roster = Roster(self)
        for key, answer in answers.items():
            if key[0] in self.giving and key not in without:
                for item in items_in(answer):
                    roster.add(item)
        return roster


def is_list(question: Declaration) -> bool:
    return question.type is not None and question.type.kind == "list"


def entities_of(base_facts: BaseFacts) -> Entities:
    return base_facts.compiled.once(Entities, lambda: Entities(base_facts))


class Roster:
    """Items by id, by name and by label."""

    def __init__(self, entities: Entities) -> None:
        self._entities = entities
        self._items: dict[Item, Item] = {}
        self._named: dict[tuple[str, str], dict[Item, None]] = {}
        self.complete: set[str] = set()
        """The entities for which a reference that matches no item is a mistake, and not one more item."""

    def add(self, item: Item, *, replace: bool = False) -> None:
        earlier = self._items.get(item)
        if earlier and not replace and not is_bare(earlier):
            return
        for name in {earlier.name, earlier.label} if earlier else ():
            self._named.get((item.kind, name or ""), {}).pop(item, None)
        self._items[item] = item
        if not is_bare(item):
            self.complete.add(item.kind)
            for name in filter(None, {item.name, item.label}):
                self._named.setdefault((item.kind, name), {})[item] = None

    def of(self, kind: str) -> list[Item]:
        return [item for item in self._items.values() if item.kind == kind]

    def with_id(self, item: Item) -> Item | None:
        return self._items.get(item)

    def named(self, kind: str, name: str) -> Collection[Item]:
        return self._named.get((kind, name), ())

    def find(self, reference: Item) -> Item | None:
        """The item with that id, or else the only one with that name or label."""
        if found := self._items.get(reference):
            return found
        named = self.named(reference.kind, reference.id)
        if len(named) > 1:
            message = f"{len(named)} items of {reference.kind} are named {quoted(reference.id)}"
            raise InputError("ambiguous-item", message, None, f"Give the id of the one that is meant: {_ids(named)}.")
        return next(iter(named), None)

    def item(self, item: Item) -> Item:
        """What an item stands for. Only a bare word can stand for another."""
        if not is_bare(item):
            return self._items.get(item, item)
        if found := self.find(item):
            return found
        if item.kind in self.complete and item not in self._entities.own_items:
            # The base's own items may be private.
            known = [each for each in self.of(item.kind) if each not in self._entities.own_items]
            near = did_you_mean(item.id, {word for each in known for word in (each.id, each.name) if word})
            message = f"no {item.kind} has the id or name {quoted(item.id[:100])}"
            raise InputError("unknown-item", message, None, near or f"Give one of these ids: {_ids(known)}.")
        return item

    def resolved(self, value: Value) -> Value:
        return with_items(value, self.item)

    def introduce(self, value: Value) -> None:
        """Add the items of an answer, but for the words that refer to items which are already here."""
        for item in items_in(value):
            if not is_bare(item) or not self.find(item):
                self.add(item)


def _ids(items: Collection[Item]) -> str:
    shown = [quoted(item.id) + ("" if is_bare(item) else f" for {item.label}") for item in list(items)[:_MOST_LISTED]]
    return ", ".join(shown) + (", ..." if len(items) > _MOST_LISTED else "")


def resolved(store: Store, value: Value) -> Value:
    """A value or a row, with the session's item in place of each word that refers to one."""
    if not store.program.entities or not any(map(is_bare, items_in(value))):
        return value
    return entities_of(store.base_facts).roster(store.answers).resolved(value)


def resolved_facts(store: Store, facts: Iterable[Fact]) -> Iterable[Fact]:
    """Like `resolved`. In an answer that introduces items, a word that matches none is a new one."""
    if not store.program.entities:
        return facts
    entities, facts = entities_of(store.base_facts), list(facts)
    roster = entities.roster(store.answers)
    for fact in facts:
        if fact.name in entities.introducing or not all(map(is_bare, items_in(fact.value))):
            roster.introduce(fact.value)
    found = []
    for fact in facts:
        try:
            found.append(fact._replace(args=roster.resolved(fact.args), value=roster.resolved(fact.value)))
        except InputError as error:
            error.span = fact.span
            raise
    return found


def resolved_node(store: Store, node: _Node) -> _Node:
    """Like `resolved`, for the constants of a query or an action. The parts that have no item stay as they are."""
    if not store.program.entities:
        return node

    def changed(part: Any) -> Any:
        if type(part) is Constant:
            value = resolved(store, part.value)
            return part if all(map(is_bare, items_in(value))) else Constant(value, part.span)
        parts: Mapping[Node, Node] = {child: changed(child) for child in children(part)}
        return part if all(old is new for old, new in parts.items()) else rebuilt(part, parts.__getitem__)

    result: _Node = changed(node)
    return result


def orphaned(store: Store, changed: tuple[str, Row], new: Answers) -> list[tuple[str, Row]]:
    """The answers that choose an item which only the `changed` answer introduced, and no longer does."""
    if not store.program.entities or changed[0] not in (entities := entities_of(store.base_facts)).introducing:
        return []
    after = store.answers | new
    gone = set(items_in(store.answers[changed]))
    gone.difference_update(items_in(tuple(answer for key, answer in after.items() if key[0] in entities.introducing)))
    return [key for key, answer in after.items() if key not in new and not gone.isdisjoint(items_in(answer))]
