"""A knowledge base as the rest of askwhy sees it: its checked program, its shared facts and its compiled decisions."""

from __future__ import annotations

import logging
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from askwhy import language, registry
from askwhy.admission.grounding import Batch, Functions, Loaded, ground_of, grounded, loaded_rows, own_facts
from askwhy.admission.inputs import Case, Inputs, as_text
from askwhy.compiler.admission import case_routine
from askwhy.compiler.dry_run import MustFire
from askwhy.compiler.runtime import unscaled
from askwhy.compiler.scaled import answer_divisor
from askwhy.engine.deciding import Decider, Facts, reasoner_for
from askwhy.engine.host_results import HostResults, noted_results
from askwhy.engine.reasoner import Reasoner
from askwhy.engine.store import Answers, BaseFacts
from askwhy.engine.table import Table
from askwhy.errors import Error, InputError, LoadError, did_you_mean
from askwhy.knowledge.memory import WorkingMemory
from askwhy.knowledge.results import outcome
from askwhy.knowledge.statements import goal_text
from askwhy.language.analysis import Analysis
from askwhy.language.sources import bundle_folder
from askwhy.model.limits import Limits
from askwhy.model.program import Goal, Program
from askwhy.model.syntax import Condition
from askwhy.model.table_rows import written_out
from askwhy.model.unknown import Unknown
from askwhy.values import Row, from_python

if TYPE_CHECKING:
    from askwhy.engine.evaluator import Evaluator
    from askwhy.explain.templates import ReasonTemplates

Paths = str | os.PathLike[str]
Opener = Callable[[], WorkingMemory]
Given = tuple[Answers | Sequence[Any], Facts, Limits | None, Sequence[Sequence[Any]], Mapping[tuple[str, Row], Any]]
"""What a decision's record is made from: the case's answers (see `case_answers`) and facts, the limits, the results of
the host's functions, and what sources fetched."""
Decided = tuple[Sequence[Any], Sequence[Any], Opener, Opener | None, Given | None]
"""The settled goals, the other values that a compiled decision computed, what makes a working memory with the case (as
decided, and before any reactions fired), and what was given."""

_NOTHING: Mapping[Any, Any] = MappingProxyType({})
_MOST_QUERIES = 1024


def bundled() -> dict[str, Path]:
    """Return the paths of the bases that come with askwhy, by name."""
    return {path.stem: path for path in sorted(bundle_folder().glob("*.kb"))}


def text_of(name: Paths) -> language.Text:
    """The text of a file, or else of the bundled base with that name."""
    path = Path(name if isinstance(name, os.PathLike) else as_text(name))
    if not path.is_file():
        bases = bundled()
        if str(name) in bases:
            return language.read_file(bases[str(name)])
        if not path.exists():
            nearby = [str(each) for each in path.parent.glob("*.kb")]
            hint = did_you_mean(str(name), [*bases, *nearby]) or f"The bundled bases are {', '.join(bases)}."
            raise LoadError([Error("no-such-base", f"there is no file or bundled base named {name}", None, hint)])
    return language.read_file(path)


def is_file(text: language.Text) -> bool:
    """Texts from elsewhere have names such as `<text>`."""
    return not text.source.name.startswith("<")


def build(
    texts: Sequence[language.Text],
    functions: Functions | None = None,
    edited: Mapping[Path, str] | None = None,
    loaded: Loaded | None = None,
) -> LoadedBase:
    """`edited` has text to read instead of what is in these files, and `loaded` has rows."""
    analysis = language.read(texts, registry.available, edited=edited or {})
    declared = [name for name, each in analysis.program.declarations.items() if each.kind == "function"]
    if not isinstance(functions, Mapping | None):
        raise InputError("bad-value", "functions must map each name to a function")
    for name, function in (functions or {}).items():
        if name not in declared or not callable(function):
            hint = did_you_mean(name, declared) or f"Declare it in the base: function {name}(…): type"
            problem = "is not callable" if name in declared else "is not declared in the base"
            raise LoadError([Error("unknown-function", f"the function {name} {problem}", None, hint)])
    loaded = loaded_rows(analysis, loaded or {})
    base_facts = grounded(analysis, dict(functions or {}), own_facts(analysis.program, loaded))
    base = LoadedBase(base_facts, tuple(texts), (), loaded, {})
    logging.getLogger("askwhy").debug("loaded %s with %d rules", base, len(base.program.rules))
    return base


def loaded_base(kb: object) -> LoadedBase:
    """What is behind a program's `KnowledgeBase`. A `LoadedBase` is returned as it is."""
    if not isinstance(base := getattr(kb, "_base", kb), LoadedBase):
        message = f"a knowledge base is needed here, not a Python {type(kb).__name__}"
        raise InputError("bad-value", message, None, "Load it first, with askwhy.load().")
    return base


class LoadedBase:
    """`added` are the rows from `with_facts`, and `loaded` those from data files. Both are also in `base_facts`."""

    def __init__(
        self,
        base_facts: BaseFacts,
        texts: tuple[language.Text, ...],
        added: tuple[Batch, ...],
        loaded: Loaded,
        sources: Functions,
    ) -> None:
        self.inputs = Inputs(base_facts)
        if sources:
            from askwhy.admission.sources import sources_of

            base_facts = base_facts._replace(sources=sources_of(self.inputs, sources))
        self.base_facts = base_facts
        self.analysis: Analysis = base_facts.compiled.analysis
        self.program: Program = self.analysis.program
        self.texts = texts
        self.sources = dict(sources)
        self.goal_places = {goal_text(goal): place for place, goal in enumerate(self.program.goals)}
        self._added = added
        self._loaded = loaded
        self._reactions_may_wait = True
        self._deciders: dict[tuple[tuple[Goal, ...], bool, bool], Decider] = {}
        self.condition: Callable[[str], Condition] = lru_cache(_MOST_QUERIES)(
            partial(language.read_query, program=self.program, modules=registry.available)
        )

    def __reduce__(self) -> tuple[Any, ...]:
        base_facts = self.base_facts
        tables = {name: (table.arity, table.rows) for name, table in base_facts.tables.items()}
        shared = self.program, base_facts.functions, tables, base_facts.answers, base_facts.latest
        return _unpickled, (*shared, self.texts, self._added, self._loaded, self.sources)

    def with_rows_as_rules(self, most: int) -> LoadedBase:
        """The same base, with a rule for each row of its large tables, unless they have more than so many rows."""
        if not 0 < sum(len(rule.rows.rows) for rule in self.program.rules if rule.rows) <= most:
            return self
        _, (program, *rest) = self.__reduce__()
        return _unpickled(replace(program, rules=list(written_out(program.rules))), *rest)

    def __str__(self) -> str:
        return ", ".join(text.source.name for text in self.texts)

    @cached_property
    def fingerprint(self) -> str:
        from hashlib import sha256

        parts = [source.text for source in self.program.sources]
        # Sorted, since rows may have been given as a set.
        parts += sorted({f"{name}{row!r}" for name, rows in self.host_batches for row in rows})
        return sha256("\0".join(parts).encode("utf-8", "surrogatepass")).hexdigest()

    @property
    def host_batches(self) -> list[Batch]:
        """The rows from data files, and then those from the program."""
        return [*((name, rows) for (name, _), rows in self._loaded.items()), *self._added]

    @cached_property
    def host_names(self) -> frozenset[str]:
        """The names whose data comes from the program or from files, and so may be other people's."""
        return frozenset([*(name for name, _ in self._added), *(name for name, _ in self._loaded), *self.sources])

    @cached_property
    def required(self) -> tuple[str, ...]:
        """The relations that the base only declares. Each case must give them."""
        relations = (each for each in self.program.declarations.values() if each.kind == "relation")
        unfilled = (each for each in relations if not self.inputs.is_filled(each.name))
        return tuple(each.name for each in unfilled if not each.optional and each.name not in self.sources)

    # New bases from this one

    def with_facts(self, rows: Mapping[str, Any]) -> LoadedBase:
        return self._with_rows(tuple((name, self.inputs.table(name, given)) for name, given in rows.items()))

    def _with_rows(self, added: tuple[Batch, ...]) -> LoadedBase:
        base_facts = grounded(self.analysis, self.base_facts.functions, iter(added), self.base_facts)
        return LoadedBase(base_facts, self.texts, self._added + added, self._loaded, self.sources)

    def with_sources(self, functions: Functions) -> LoadedBase:
        from askwhy.admission.sources import with_fetchers

        sources, base_facts = {**self.sources, **functions}, self.base_facts
        analysis = Analysis(with_fetchers(self.inputs, sources))
        if analysis.errors:
            raise LoadError(analysis.errors)
        base_facts = ground_of(analysis, base_facts.functions, base_facts.tables, base_facts.answers, base_facts.latest)
        return LoadedBase(base_facts, self.texts, self._added, self._loaded, sources)

    def extended(self, more: language.Text) -> LoadedBase:
        given = {text.source.name for text in self.texts}
        imported = {Path(each.name): each.text for each in self.program.sources if each.name not in given}
        imported |= {Path(load.path): "" for load in self.program.loads if Path(load.path) not in imported}
        return self.rebuilt([*self.texts, more], imported, self._loaded)

    def reread(self) -> LoadedBase:
        """From its files as they are now, imports and data files included."""
        files = {text: language.read_file(Path(text.source.name)) for text in self.texts if is_file(text)}
        return self.rebuilt([files.get(text, text) for text in self.texts])

    def rebuilt(
        self, texts: Sequence[language.Text], edited: Mapping[Path, str] | None = None, loaded: Loaded | None = None
    ) -> LoadedBase:
        """Like `build`, with the functions, rows and sources that the program gave this base."""
        base = build(texts, self.base_facts.functions, edited, loaded)
        base = base._with_rows(self._added) if self._added else base
        return base.with_sources(self.sources) if self.sources else base

    def over(self, base_facts: BaseFacts, sources: Functions) -> LoadedBase:
        """This base with stand-ins for its data, to record or replay one decision."""
        base = LoadedBase(base_facts._replace(sources={}), self.texts, self._added, self._loaded, sources)
        base.fingerprint = self.fingerprint
        # A record has the rows that the firings read, and a replay is refused at once if it lacks any.
        base._reactions_may_wait = False
        return base

    # Cases

    def session(self, limits: Limits | None = None) -> WorkingMemory:
        return WorkingMemory(self, reasoner_for(self.base_facts, {}, {}, checked_limits(limits)), self.required)

    def session_for(
        self, answers: Answers, facts: Facts, limits: Limits | None = None, *, read_only: bool = False
    ) -> WorkingMemory:
        """A working memory with a checked case in it. One that is `read_only` must be forked to be changed."""
        reasoner = reasoner_for(self.base_facts, answers, facts, limits, read_only=read_only)
        return WorkingMemory(self, reasoner, set(self.required).difference(facts))

    def whole_case(self, case: Case) -> tuple[Answers, Facts]:
        """The answers and the facts in a case, which must give every relation that the base only declares."""
        answers, facts = self.inputs.case(case)
        self.check_whole(facts)
        return answers, facts

    def check_whole(self, facts: Facts) -> None:
        for name in self.required:
            if name not in facts:
                message = f"the case does not give the relation {name}"
                raise InputError("missing-relation", message, None, f'If it has no rows, say so: "{name}": []')

    def decider(self, goals: Sequence[Goal] | None = None, *, assume: bool = True, reasons: bool = False) -> Decider:
        key = tuple(self.program.goals if goals is None else goals), assume, reasons
        if key not in self._deciders:
            self._deciders[key] = Decider(
                self.base_facts, key[0], assume=assume, with_reasons=reasons, may_wait=self._reactions_may_wait
            )
        return self._deciders[key]

    def decide(self, case: Case, limits: Limits | None = None, results: HostResults | None = None) -> Decided:
        """Check a program's case, and have the engine decide it. `results` is where host calls are being noted."""
        if self.base_facts.functions and results is None:
            token = noted_results.set((self.base_facts.functions, results := []))
            try:
                return self.decide(case, limits, results)
            finally:
                noted_results.reset(token)
        if limits is not None:
            checked_limits(limits)
        # The commonest case, a dict of answers without arguments, is checked by compiled code.
        if self._plain_checks and type(case) is dict:
            decider, needed, check_needed = self._plain_checks
            if (is_exact := needed.issuperset(case)) or self._plain_questions.issuperset(case):
                arguments, complete = check_needed(case)
                given = arguments if is_exact else arguments + self._check_unread(case)[0]
                if (result := decider.run_compiled(arguments, complete, None, None, limits, False, True)) is not None:
                    record = given, _NOTHING, limits, results or (), _NOTHING
                    opener = partial(self._session_from_arguments, given, limits)
                    if self.program.reactions:
                        return self._with_reactions(result, record, opener)
                    return result[0], result[1], opener, None, record
        return self.decide_checked(*self.whole_case(case), limits, results)

    def decide_checked(
        self, answers: Answers, facts: Facts, limits: Limits | None, results: HostResults | None = None
    ) -> Decided:
        result, reasoner = self._usual_decider.decide(answers, facts, limits)
        settled, others = result
        given = answers, facts, limits, results or (), reasoner.store.fetched if reasoner else _NOTHING
        if reasoner:
            return self._chained(settled, reasoner, given, others)
        if self.program.reactions:
            return self._with_reactions(result, given, partial(self.session_for, answers, facts, limits))
        return settled, others, partial(self.session_for, answers, facts, limits, read_only=True), None, given

    def _with_reactions(self, result: Any, given: Given, open_unfired: Opener) -> Decided:
        """A compiled decision whose reactions fire now if they must, and else when its session is first read."""
        open_fired: Opener = partial(self._fired, result, given)
        if type(result) is MustFire:
            open_fired = partial(WorkingMemory, self, open_fired().reasoner)
        return result[0], result[1], open_fired, open_unfired, given

    def _fired(self, result: Any, given: Given) -> WorkingMemory:
        return WorkingMemory(self, self._usual_decider.reacted(result, self.case_answers(given[0]), *given[1:3]))

    async def decide_async(self, case: Case, limits: Limits | None = None) -> Decided:
        from askwhy.admission.sources import patiently

        if not self.sources:
            return self.decide(case, limits)
        answers, facts = self.whole_case(case)
        reasoner = reasoner_for(self.base_facts, answers, facts, checked_limits(limits))
        results: HostResults = []
        token = noted_results.set((self.base_facts.functions, results))
        try:
            settled = await patiently(partial(self._usual_decider.by_chaining, reasoner), reasoner.store.limits.seconds)
        finally:
            noted_results.reset(token)
        return self._chained(settled, reasoner, (answers, facts, limits, results, reasoner.store.fetched))

    def _chained(self, settled: Sequence[Any], reasoner: Reasoner, given: Given, others: Sequence[Any] = ()) -> Decided:
        unfired = partial(self.session_for, self.case_answers(given[0]), *given[1:3]) if reasoner.reacts else None
        return settled, others, partial(WorkingMemory, self, reasoner), unfired, given

    def by_goal(self, settled: Sequence[Any]) -> dict[str, Any]:
        """The settled goals as a program wants them, by name."""
        return {name: outcome(settled[place]) for name, place in self.goal_places.items()}

    @cached_property
    def _usual_decider(self) -> Decider:
        return self.decider()

    @cached_property
    def _plain_questions(self) -> frozenset[str]:
        declarations = self.program.declarations.values()
        return frozenset(each.name for each in declarations if each.kind == "question" and not each.fields)

    @cached_property
    def _unread_questions(self) -> tuple[str, ...]:
        """The questions without arguments that no goal reads. A whole record often answers them too."""
        return tuple(sorted(self._plain_questions.difference(self._usual_decider.plan.inputs)))

    @cached_property
    def _check_unread(self) -> Callable[[Any], Any]:
        return self._validator(self._unread_questions)

    def _validator(self, questions: Sequence[str]) -> Callable[[Any], Any]:
        routine = self.base_facts.compiled.routine(case_routine, questions, forward=False)
        validator: Callable[[Any], Any] = routine.bind(self.inputs)
        return validator

    @cached_property
    def _plain_checks(self) -> tuple[Decider, frozenset[str], Callable[[Any], Any]] | None:
        """The decider, the questions that it reads, and their validator; None if a case needs more than answers."""
        decider = self._usual_decider
        if self.required or self.program.entities or not decider.needs_only_arguments:
            return None
        return decider, frozenset(decider.plan.inputs), self._validator(decider.plan.inputs)

    def _session_from_arguments(self, arguments: Sequence[Any], limits: Limits | None) -> WorkingMemory:
        return self.session_for(self.case_answers(arguments), {}, limits)

    def lent_evaluator(self, given: Given) -> AbstractContextManager[Evaluator]:
        """See `Decider.lent`."""
        return self._usual_decider.lent(self.case_answers(given[0]), given[1], given[2])

    def reason_templates(self, name: str) -> ReasonTemplates:
        compiled = self.base_facts.compiled

        def make() -> ReasonTemplates:
            from askwhy.explain.templates import ReasonTemplates

            return ReasonTemplates(compiled, name)

        return compiled.once(("reasons", name), make)

    def answer_reader(self, arguments: Answers | Sequence[Any]) -> Callable[[str], Any]:
        """Gives a case's answer to one question without arguments, or None, and converts no other answer."""
        if isinstance(arguments, dict):
            return lambda name: arguments.get((name, ()), self.base_facts.answers.get((name, ())))
        return partial(self._answer_in, arguments)

    @cached_property
    def _argument_places(self) -> dict[str, tuple[int, int]]:
        """For each question, its place among the arguments, and what its answer is multiplied by there."""
        names = [*self._usual_decider.plan.inputs, *self._unread_questions]
        return {name: (place, answer_divisor(self.program.declarations[name])) for place, name in enumerate(names)}

    def _answer_in(self, arguments: Any, name: str) -> Any:
        place, divisor = self._argument_places[name]
        if place >= len(arguments) or type(value := arguments[place]) is Unknown:
            return None
        return from_python(value) if type(value) is bool else unscaled(value, divisor)

    def case_answers(self, arguments: Answers | Sequence[Any]) -> Answers:
        """A case's answers, which may still be the arguments that the compiled decision took."""
        if isinstance(arguments, dict):
            return arguments
        answers = ((name, self._answer_in(arguments, name)) for name in self._argument_places)
        return {(name, ()): answer for name, answer in answers if answer is not None}


def checked_limits(limits: object) -> Limits | None:
    if not isinstance(limits, Limits | None):
        raise InputError("bad-value", "limits must be an askwhy.Limits")
    return limits


def _unpickled(
    program: Program,
    functions: Functions,
    tables: Mapping[str, tuple[int, dict[Row, int]]],
    answers: Answers,
    latest: int,
    *rest: Any,
) -> LoadedBase:
    shared = {name: Table(name, *parts) for name, parts in tables.items()}
    return LoadedBase(ground_of(Analysis(program), functions, shared, answers, latest), *rest)
