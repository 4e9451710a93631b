"""A one-line reason from the sentence of an earlier case that differed only in its amounts.

No wording is written here. The ordinary explanation words a case, while a `Recorder` notes what it finds out. A later
case gets the same sentence, with its own numbers and dates, if it is alike in everything that the wording depends on:

1. each observation that is not an amount, such as whether a test holds (`_Step`);
2. which amounts are equal to each other, or to a constant in the rules shown (`_Outcome`);
3. which failed rule is the nearest miss, and which amounts are too close to be told apart when rounded (`_Shape`);
4. the form of the amounts once they are spelt (`_Template`).

Any other case is explained in the ordinary way, and adds a template.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from datetime import date
from functools import lru_cache, partial
from itertools import combinations, count
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from askwhy.compiler.runtime import FAILED
from askwhy.explain import brief_tree, wording
from askwhy.explain.finishing import miss
from askwhy.explain.marking import marking
from askwhy.explain.observations import CaseValues, Observation, Observer, Observers, Recorder, names_in
from askwhy.explain.work import routine_opened
from askwhy.goals import text
from askwhy.goals.node import Node
from askwhy.model import syntax
from askwhy.model.program import Goal, Program
from askwhy.model.translation import reader_language
from askwhy.model.unknown import Unknown
from askwhy.values import Boolean, Fraction, Type, Value, is_number
from askwhy.values.notation import Style

if TYPE_CHECKING:
    from askwhy.compiler.compiled_program import CompiledProgram
    from askwhy.engine.evaluator import Evaluator

_MOST_ATTEMPTS = 2_000
"""After so many attempts at a template for one name, no more are made, which bounds both memory and wasted time."""
_AMOUNT_KINDS: dict[type, type] = {int: int, Fraction: int, date: date}
_SIMPLE = (*_AMOUNT_KINDS, str, bool, Boolean, type(None), type)
_FIRST_MARK = 0xF0000
"""Characters for private use, which stand after each amount in a sentence so that it can be found."""

_Spelling = tuple[bool, Type, Style]


class _Step(NamedTuple):
    """One observation, and what comes next for each of its results. One that `varies` may give an amount."""

    observe: Observer
    varies: bool
    following: dict[Any, _Step | _Outcome]

    def result(self, values: CaseValues, amounts: list[Value]) -> Any:
        """An amount is added to `amounts`, and only its kind is the result."""
        try:
            value = self.observe(values)
        except Exception:
            # The explanation too tries tests that lie behind a failed guard, and passes over their errors.
            return FAILED
        if self.varies and (kind := _AMOUNT_KINDS.get(type(value))):
            amounts.append(value)
            return kind
        return Unknown if type(value) is Unknown else value


class _Outcome:
    """The cases whose observations differ only in their amounts."""

    def __init__(self, constants: Iterable[Value]) -> None:
        self.constants = dict(zip(constants, count(-1, -1), strict=False))
        self.shapes: dict[tuple[int, ...], _Shape] = {}

    def equalities(self, amounts: Sequence[Value]) -> tuple[int, ...]:
        return tuple(map(self.constants.copy().setdefault, amounts, count()))


class _Shape:
    """The cases whose trees have the same nodes, each with the same amounts in it."""

    def __init__(self, nodes: Sequence[Node], places: dict[Value, int], types: Iterable[Type]) -> None:
        self.templates: dict[tuple[object, ...], list[_Template]] = {}
        self._types = [each for each in types if each.matters_statically]
        self._tests: dict[Node, list[tuple[Value, int | None]]] = {
            node: [(side, places.get(side)) for side in sides]
            for node in nodes
            if all(map(is_number, sides := [node.details.get("actual"), node.details.get("needed")]))
        }
        self._rivals = [pair for node in nodes for pair in combinations(_failed(node), 2) if node.kind != "rule"]
        self._failures = _from_below({way: None for pair in self._rivals for way in pair}, _failed)

    def closeness(self, amounts: Sequence[Value]) -> tuple[object, ...]:
        found: list[object] = []
        sides = {}
        for node, ((actual, one), (needed, other)) in self._tests.items():
            actual, needed = actual if one is None else amounts[one], needed if other is None else amounts[other]
            sides[node] = actual, needed
            if -1 < actual - needed < 1 and any(hidden := [each.look_equal(actual, needed) for each in self._types]):
                found.append((node, *hidden))
        return (*found, *self._ranking(sides)) if self._rivals else tuple(found)

    def _ranking(self, sides: dict[Node, tuple[Value, Value]]) -> list[int]:
        misses: dict[Node, float] = {}
        for node in self._failures:
            now = node
            if node in sides:
                now = Node(node.kind, node.status, node.text, node.children, **node.details)
                now.details["actual"], now.details["needed"] = sides[node]
            misses[node] = miss(now, misses)
        return [(misses[one] > misses[other]) - (misses[one] < misses[other]) for one, other in self._rivals]


class _Template(NamedTuple):
    sentence: str
    spellings: list[tuple[int, Callable[[Value], str]]]
    """For each field of the sentence, the place of its amount and how that is spelt."""
    form: list[object]

    def filled(self, amounts: Sequence[Value]) -> str | None:
        texts = [spell(amounts[place]) for place, spell in self.spellings]
        return self.sentence.format(*texts) if _form(texts) == self.form else None


def _form(texts: list[str]) -> list[object]:
    """All that the wording asks about spelt amounts: it repeats none, brackets some, and has a singular for 1."""
    return [(texts.index(each), each[0] == "-", "/" in each, each == "1") for each in texts]


def _context() -> Any:
    """What a reason depends on besides the case."""
    return routine_opened.get(), reader_language()


@lru_cache(256)
def _speller(_in_context: object, label: bool, as_type: Type, style: Style) -> Callable[[Value], str]:
    return lru_cache(1024, typed=True)(partial(wording.spell, label=label, as_type=as_type, style=style))


class ReasonTemplates:
    """The reasons for one name without arguments. It is safe for any number of threads, since it only ever grows."""

    def __init__(self, compiled: CompiledProgram, name: str) -> None:
        self._observers = compiled.once(Observers, partial(Observers, compiled))
        self._goal = Goal(name)
        self._start: dict[Any, _Step | _Outcome] = {}
        self._attempts = 0

    def reason(
        self,
        computed: Sequence[Any],
        answer_to: Callable[[str], Value],
        open_case: Callable[[], AbstractContextManager[Evaluator]],
    ) -> str:
        """`computed` is the second result of the case's compiled decision."""
        values = CaseValues(self._observers, computed, answer_to)
        if (sentence := self._from_template(values)) is not None:
            return sentence
        with open_case() as evaluator:
            return self._explained(values, evaluator)

    def _explained(self, values: CaseValues, evaluator: Evaluator) -> str:
        self._attempts += 1
        # A program that wants only one reason should not pay for a template.
        if not 1 < self._attempts <= _MOST_ATTEMPTS:
            return text.reason(brief_tree(evaluator, self._goal))
        recorder = Recorder(evaluator)
        root = brief_tree(cast("Evaluator", recorder), self._goal)
        nodes, sentence = _from_below([root], lambda node: node.children), text.reason(root)
        if recorder.is_complete and all(node.status != "unknown" for node in nodes):
            self._add(recorder.observations, values, nodes, sentence, evaluator)
        return sentence

    def _from_template(self, values: CaseValues) -> str | None:
        amounts: list[Value] = []
        step = self._start.get(_context())
        while type(step) is _Step:
            step = step.following.get(step.result(values, amounts))
        if type(step) is _Outcome and not values.is_lacking and (shape := step.shapes.get(step.equalities(amounts))):
            for template in shape.templates.get(shape.closeness(amounts), ()):
                if (sentence := template.filled(amounts)) is not None:
                    return sentence
        return None

    def _add(
        self, observed: Iterable[Observation], values: CaseValues, nodes: list[Node], sentence: str, case: Evaluator
    ) -> None:
        amounts: list[Value] = []
        if (outcome := self._outcome(observed, values, amounts, nodes)) is None:
            return
        places = {amount: amounts.index(amount) for amount in amounts if amount not in outcome.constants}
        marker = _Marker(places, outcome.constants)
        with marking(marker.mark):
            template = marker.template(text.reason(brief_tree(case, self._goal)))
        if template and template.filled(amounts) == sentence:
            shape = outcome.shapes.setdefault(outcome.equalities(amounts), _Shape(nodes, places, marker.types))
            shape.templates.setdefault(shape.closeness(amounts), []).append(template)

    def _outcome(
        self, observed: Iterable[Observation], values: CaseValues, amounts: list[Value], nodes: list[Node]
    ) -> _Outcome | None:
        """Add the steps that lead to a case's outcome, and fill `amounts`. None if the case can have no template."""
        following, result = self._start, _context()
        fixed = list(_constants_in(self._observers.compiled.program, nodes))
        for observation in observed:
            if (observe := self._observers[observation]) is None:
                return None
            varies = not isinstance(observation, syntax.Node) or bool(names_in(observation))
            step = following.setdefault(result, _Step(observe, varies, {}))
            if type(step) is not _Step or step.observe is not observe:
                return None
            following, result = step.following, step.result(values, amounts)
            fixed += [] if result is FAILED else _items(result)
        if values.is_lacking or not all(isinstance(each, _SIMPLE) for each in fixed):
            return None
        outcome = following.setdefault(result, _Outcome(each for each in fixed if type(each) in _AMOUNT_KINDS))
        return outcome if type(outcome) is _Outcome else None


class _Marker:
    """Marks the amounts in a sentence while it is worded, and then makes them the fields of a template."""

    def __init__(self, places: dict[Value, int], constants: Iterable[Value]) -> None:
        self.types: dict[Type, None] = {}
        self._places = places
        self._constants = set(constants)
        self._spelt: dict[tuple[int, _Spelling], str] = {}
        self._marks: dict[tuple[int, str], str] = {}
        self._is_traceable = True

    def mark(self, spelt: str, value: Value, label: bool, as_type: Type, style: Style) -> str:
        self.types[as_type] = None
        if type(value) not in _AMOUNT_KINDS or value in self._constants:
            return spelt
        # A fraction is followed by a decimal near it, which is not spelt here.
        if value not in self._places or "/" in spelt:
            self._is_traceable = False
            return spelt
        self._spelt[self._places[value], (label, as_type, style)] = spelt
        return self._marks.setdefault((self._places[value], spelt), spelt + chr(_FIRST_MARK + len(self._marks)))

    def template(self, marked: str) -> _Template | None:
        shown = {place for (place, _), mark in self._marks.items() if mark in marked}
        fields = {key: spelt for key, spelt in self._spelt.items() if key[0] in shown}
        sentence = marked.replace("{", "{{").replace("}", "}}")
        for number, ((place, _), spelt) in enumerate(fields.items()):
            sentence = sentence.replace(self._marks[place, spelt], f"{{{number}}}")
        spellings = [(place, _speller(_context(), *spelling)) for place, spelling in fields]
        return _Template(sentence, spellings, _form([*fields.values()])) if self._is_traceable else None


def _failed(node: Node) -> list[Node]:
    return [child for child in node.children if child.status == "false"]


def _from_below(tops: Iterable[Node], below: Callable[[Node], list[Node]]) -> list[Node]:
    """Each node once, after those below it. A brief tree is too shallow for recursion to matter."""
    found: dict[Node, None] = {}

    def visit(node: Node) -> None:
        if node not in found:
            for child in below(node):
                visit(child)
            found[node] = None

    for top in tops:
        visit(top)
    return list(found)


def _constants_in(program: Program, nodes: Sequence[Node]) -> Iterator[Value]:
    """Those of the rules and the defaults that a tree shows."""
    cited = {(node.details.get("rule"), node.details.get("row")) for node in nodes}
    parts: list[syntax.Node] = []
    for declaration in (program.declarations[node.details["name"]] for node in nodes if "name" in node.details):
        parts += filter(None, [declaration.default])
    for rule in program.rules:
        if (rule.name, rule.row if rule.table else None) in cited:
            parts += [*rule.body, *filter(None, (each.value for each in rule.conclusions))]
    for part in syntax.walk(*parts):
        if isinstance(part, syntax.Constant):
            yield from _items(part.value)


def _items(value: Value) -> list[Value]:
    return [item for each in value for item in _items(each)] if type(value) is tuple else [value]
