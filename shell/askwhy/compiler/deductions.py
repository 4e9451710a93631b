"""Routines that evaluate one relation or one value top-down, for the arguments that the caller gives."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import filterfalse, groupby
from math import lcm

from askwhy.compiler.catalogue import Predicate
from askwhy.compiler.dense import join_by_sets
from askwhy.compiler.emitter import Emitter
from askwhy.compiler.scaled import LARGEST_DIVISOR, Scaled, dividend_of, divisor_of, scaled, times
from askwhy.compiler.source import Code, Routine, tuple_of
from askwhy.compiler.table_rows import candidate_rows, in_table_order
from askwhy.language.clauses import STRICT, Clause
from askwhy.language.scopes import Names
from askwhy.model.program import Declaration, Method, Rule
from askwhy.model.syntax import (
    Aggregate,
    And,
    Atom,
    Compare,
    Condition,
    Conditional,
    Expression,
    ModuleCall,
    Or,
    Variable,
    Wildcard,
    conjuncts,
)
from askwhy.model.table_rows import NUMBER, ROW, rows_taken
from askwhy.values import ANY, Type


def entered(function: Emitter, clause: Clause, given: dict[int, str]) -> Emitter:
    """A branch in which a clause's head has the locals that are given for some columns."""
    branch = function.branch()
    branch.rule = clause.rule
    branch.span = clause.rule.span if clause.rule else None
    for column, local in given.items():
        branch.match(clause.head[column], local, False)
    return branch


def head_row(branch: Emitter, predicate: Predicate, clause: Clause) -> str:
    """Code for the row that a match concludes, once its types have been checked."""
    _check_head(branch, predicate, clause)
    return tuple_of(map(branch.value, clause.head))


def _check_head(branch: Emitter, predicate: Predicate, clause: Clause) -> None:
    if clause.rule and any(expected != ANY for expected in predicate.types):
        name = branch.catalogue.origin(predicate.name)
        for arg, field in zip(clause.head, branch.catalogue.declarations[name].fields, strict=True):
            branch.conform(branch.value(arg), branch.type_of(arg), field.type, f"the {field.name} of {name}")


def relation_routine(code: Code, predicate: Predicate, columns: tuple[int, ...]) -> Routine:
    """Given every column it returns a verdict; otherwise a dict of rows, filled as `conclude` does if uncertain."""
    code.cycle, code.rechecks = predicate.cycle, code.forward and predicate.kept
    clauses = code.catalogue.forward_clauses(predicate.name) if code.forward else predicate.clauses
    given = {column: code.name("a") for column in columns}
    function = Emitter(code, *given.values())
    if len(columns) == predicate.arity:
        alternatives = ((entered(function, clause, given), clause.body) for clause in clauses)
        function.return_verdict(
            alternatives, written=False, on_match=lambda branch, place: _check_head(branch, predicate, clauses[place])
        )
        return code.finish(function.function)
    rows = function.keep("{}")
    for clause in clauses:
        branch = entered(function, clause, given)
        note = partial(_note_row, predicate=predicate, clause=clause, rows=rows)
        if not columns:
            join_by_sets(branch, clause, None, clause.body, note)
        branch.solve(clause.body, clause.outer, each_once=True)
        note(branch)
    function.write(f"return {rows}")
    return code.finish(function.function)


def _note_row(branch: Emitter, predicate: Predicate, clause: Clause, rows: str) -> None:
    row = head_row(branch, predicate, clause)
    branch.write(f"conclude({rows}, {row}, {branch.verdict})" if predicate.uncertain else f"{rows}[{row}] = 0")


def support_routine(code: Code, predicate: Predicate) -> Routine:
    """Whether a row of a recursive relation follows from rows of a rank below the last argument."""
    given = {column: code.name("a") for column in range(predicate.arity)}
    below = Variable(f"{STRICT}below")

    def ranked(conditions: Sequence[Condition]) -> Iterator[Condition]:
        for part in conditions:
            if isinstance(part, Or):
                yield Or(tuple(And(tuple(ranked(conjuncts(side)))) for side in part.parts), part.span)
            elif isinstance(part, Atom) and part.name in predicate.group:
                rank = code.name(f"{STRICT}rank")
                yield Atom(part.name, part.args, rank, part.span)
                yield Compare("<", Variable(rank), below)
            else:
                yield part

    function = Emitter(code, *given.values(), "below")
    function.bind(below.name, "below")
    alternatives = ((entered(function, clause, given), tuple(ranked(clause.body))) for clause in predicate.clauses)
    function.return_verdict(alternatives, written=False)
    return code.finish(function.function)


def value_routine(code: Code, predicate: Predicate) -> Routine:
    code.cycle = predicate.cycle
    keys = [code.name("a") for _ in range(predicate.arity - 1)]
    function = Emitter(code, *keys)
    found = write_value(function, predicate, predicate.clauses, keys)
    function.write(f"return {found}")
    return code.finish(function.function)


def ranks(declaration: Declaration, clauses: Sequence[Clause]) -> list[list[Clause]]:
    """The clauses in the order that they are tried. Those in one list must agree, unless the value is `first`."""

    def priority(clause: Clause) -> object:
        return -clause.rule.priority if isinstance(clause.rule, Rule) else 0

    def place(clause: Clause) -> object:
        """The templates of one table take turns, row by row."""
        return (template.table, template.priority) if (template := _template(clause)) else id(clause)

    ordered = sorted(clauses, key=priority)  # type: ignore[arg-type]
    return [list(same) for _, same in groupby(ordered, place if declaration.first else priority)]


def _template(clause: Clause) -> Rule | None:
    return clause.rule if isinstance(clause.rule, Rule) and clause.rule.rows else None


def _in_turn(
    level: Emitter, templates: Sequence[Clause], keys: list[str], found: str
) -> Iterator[tuple[Emitter, Clause]]:
    """Loop over a table's rows in order until one gives the value. Each template gets a branch that has its row."""
    code, given = level.code, dict(enumerate(keys))
    lists = [level.keep("(EMPTY)") for _ in templates]
    for clause, rows in zip(templates, lists, strict=True):
        branch = entered(level, clause, given)
        assert isinstance(clause.rule, Rule)
        branch.write(f"{rows} = {candidate_rows(branch, clause.rule)}")
    row, position = code.name("r"), code.name("t")
    level.loop(f"{row}, {position}", f"{code.constant(in_table_order)}({', '.join(lists)})")
    level.write(f"if {found} is not None: break")
    for place, clause in enumerate(templates):
        branch = level.branch()
        branch.enter(f"if {position} == {place}")
        branch.bind(ROW, row)
        yield entered(branch, clause, given), clause._replace(body=tuple(filterfalse(rows_taken, clause.body)))


def write_value(
    function: Emitter,
    predicate: Predicate,
    clauses: Sequence[Clause],
    keys: list[str],
    giver: str | None = None,
    *,
    scales: bool = False,
) -> str:
    """Compute a value, and give the code that then reads it: None for no value. With `scales` that may be `Scaled`.

    The local `giver` gets the rule that gave the value.
    """
    code = function.code
    declaration = function.catalogue.declarations[predicate.name]
    found, results = code.name("x"), _Results(code, scales and not predicate.types[-1].is_discrete)
    function.write(f"{found} = None")
    undecided = None
    if any(function.may_be_unknown(*clause.body) for clause in clauses):
        undecided = function.keep("[]")
    for rank, peers in enumerate(ranks(declaration, clauses)):
        level, by = function.branch(), giver or "by"
        if rank:
            level.enter(f"if {found} is None")
            level.ways = undecided
        by_row = declaration.first and _template(peers[0])
        if by_row:
            level.ways = undecided
            branches = _in_turn(level, peers, keys, found)
        else:
            branches = ((entered(level, clause, dict(enumerate(keys))), clause) for clause in peers)
        for branch, clause in branches:
            if clause.rule is None:
                branch.require(code.rows(code.catalogue.auxiliary(predicate.name, "stated")))
            computed, rule = _clause_value(branch, predicate, clause), code.constant(clause.rule)
            if _template(clause):
                rule = f"({rule}, {branch.locals[ROW]})"
            value = results.add(computed, predicate.types[-1], branch.type_of(clause.value or Wildcard()))
            if branch.verdict != "True":
                order = f"({rank}, {f'{branch.locals[ROW]}[{NUMBER}]' if by_row else 0})"
                branch.write(
                    f"if {branch.verdict} is not True: {undecided}.append(({branch.verdict}, {value}, {order}))"
                )
                branch.enter("else")
            if clause is peers[0] and branch.loops == level.loops:
                branch.write(f"{found} = {value}" + (f"; {by} = {rule}" if giver or len(peers) > 1 else ""))
                continue
            branch.write(f"if {found} is None: {found} = {value}; {by} = {rule}")
            place = f"{code.constant(predicate.name)}, {tuple_of(keys)}"
            agreed = f"agree({found}, {value}, ({by}, {rule}), {place})"
            branch.enter("else")
            branch.write(f"{found} = {branch.attempt(agreed) if branch.behind_unknown else agreed}")
    if undecided and declaration.whichever:
        function.write(f"if {found} is not None: {undecided}.clear()")
    if declaration.default:
        fallback = function.branch()
        fallback.enter(f"if {found} is None")
        fallback.ways = undecided
        default = write_default(fallback, declaration, keys)
        fallback.write(f"{found} = {results.add(default, predicate.types[-1], fallback.type_of(declaration.default))}")
    _check_arguments(function, declaration, keys, found)
    if undecided:
        function.write(f"if {undecided}: {found} = choose({undecided}, {found}, {declaration.whichever})")
    return scaled(found, results.common_divisor(), optional=True)


def _check_arguments(function: Emitter, declaration: Declaration, keys: list[str], found: str) -> None:
    """No value is given for arguments outside their types. To find that there is none, as `v(a) = _` does, is fine."""
    written = declaration.undated or declaration
    if typed := [(field, key) for field, key in zip(written.fields, keys, strict=False) if field.type != ANY]:
        given = function.branch()
        given.span = written.span
        given.enter(f"if {found} is not None")
        for field, key in typed:
            given.conform(key, ANY, field.type, f"the {field.name} of {written.name}")


class _Results:
    """What the rules of one value give. If all are numbers, they are brought to one divisor once all are written."""

    def __init__(self, code: Code, scales: bool) -> None:
        self.code = code
        self.scales = scales
        self.values: dict[int, str] = {}

    def add(self, value: str, *types: Type) -> str:
        self.scales = self.scales and (
            type(value) is Scaled or any(each.is_numeric and not each.optional for each in types)
        )
        if not self.scales:
            return value
        self.values[len(self.code.deferred)] = value
        return self.code.defer(value)

    def common_divisor(self) -> int:
        common = lcm(*map(divisor_of, self.values.values()))
        if not self.scales or common > LARGEST_DIVISOR:
            return 1
        for place, value in self.values.items():
            self.code.deferred[place] = times(dividend_of(value), common // divisor_of(value))
        return common


def _clause_value(branch: Emitter, predicate: Predicate, clause: Clause) -> str:
    assert clause.value is not None
    branch.solve(clause.body, clause.outer | {ROW} if _template(clause) else clause.outer, each_once=True)
    branch.span = clause.value.span or branch.span
    endless = branch.feeds_recursion(clause.value)
    if isinstance(clause.value, Aggregate | ModuleCall) and branch.may_lack_value(clause.value):
        value = branch.attempt(branch.optional(clause.value), endless=endless)
        branch.require(f"{dividend_of(value)} is not None")
    else:
        value = branch.attempt(branch.value(clause.value), endless=endless)
    if clause.rule:
        branch.conform(value, branch.type_of(clause.value), predicate.types[-1], predicate.name)
    return value


def write_default(cursor: Emitter, declaration: Declaration, keys: list[str]) -> str:
    """A local with a declaration's default; for a yes/no question, with the verdict."""
    assert declaration.default is not None
    for field, local in zip(declaration.field_names, keys, strict=True):
        cursor.bind(field, local)
    # One expression has all the versions of a value, so an error in it cannot be laid to any one of them.
    has_versions = type(declaration.default) is Conditional and declaration.default.since
    cursor.scope, cursor.span = cursor.bound, declaration.span if has_versions else declaration.default.span
    default = cursor.catalogue.analysis.normaliser.expression(declaration.default, cursor.bound)
    value = cursor.attempt(cursor.value(default))
    cursor.conform(value, cursor.type_of(default), declaration.type or ANY, f"the default of {declaration.name}")
    if declaration.kind == "question" and cursor.may_be_unknown(default):
        # Answering the question itself would settle it too.
        asked = f"Unknown('ask', (), ({cursor.code.constant(declaration.name)}, {tuple_of(keys)}))"
        value = cursor.keep(f"lift(None, {asked}, {value}) if type({value}) is Unknown else {value}")
    return value if declaration.type or declaration.kind == "value" else f"truth_of({value})"


def default_routine(code: Code, declaration: Declaration) -> Routine:
    keys = [code.name("a") for _ in declaration.fields]
    function = Emitter(code, *keys)
    function.write(f"return {write_default(function, declaration, keys)}")
    return code.finish(function.function)


def _probe(code: Code, given: Sequence[str], maybe_unknown: Names, write: Callable[[Emitter], None]) -> Routine:
    code.tallies = False
    parameters = [code.name("a") for _ in given]
    function = Emitter(code, *parameters)
    for name, parameter in zip(given, parameters, strict=True):
        function.bind(name, parameter, maybe_unknown=name in maybe_unknown)
        if name in maybe_unknown:
            function.conjoin(parameter)
    function.scope = function.bound
    write(function)
    return code.finish(function.function)


def solutions_routine(
    code: Code, conditions: Sequence[Condition], given: Sequence[str], maybe_unknown: Names, owner: Method | None = None
) -> Routine:
    """Takes the given variables' values, and yields the bindings and the verdict of each match."""

    def write(function: Emitter) -> None:
        analysis, function.rule = code.catalogue.analysis, owner
        wanted = analysis.answer_variables(conditions, function.bound)
        function.solve(analysis.normaliser.conditions(conditions, function.bound, wanted), wanted)
        bindings = ", ".join(f"{code.constant(name)}: {function.locals[name]}" for name in sorted(wanted))
        function.write(f"yield {{{bindings}}}, {function.verdict}")

    return _probe(code, given, maybe_unknown, write)


def value_probe_routine(
    code: Code, expression: Expression, given: Sequence[str], maybe_unknown: Names, *, tallies: bool = False
) -> Routine:
    def write(function: Emitter) -> None:
        function.span, code.tallies = expression.span, tallies
        normal = code.catalogue.analysis.normaliser.expression(expression, function.bound)
        function.write(f"return {function.attempt(function.optional(normal))}")

    return _probe(code, given, maybe_unknown, write)


def total_routine(code: Code, total: Aggregate, given: Sequence[str], maybe_unknown: Names) -> Routine:
    """For an aggregate that is read again and again, and so is worth keeping up."""
    return value_probe_routine(code, total, given, maybe_unknown, tallies=True)


def answers_routine(code: Code, condition: Condition, given: Sequence[str], maybe_unknown: Names) -> Routine:
    """Gives a query's distinct true answers, and its unknown ones with their verdicts."""

    def write(function: Emitter) -> None:
        analysis = code.catalogue.analysis
        columns = analysis.answer_columns(condition, function.bound)
        wanted = frozenset(columns)
        true, unknown = function.keep("{}"), function.keep("[]")
        branch = function.branch()
        branch.solve(analysis.normaliser.conditions([condition], function.bound, wanted), wanted, each_once=True)
        row = tuple_of(branch.locals[name] for name in columns)
        if branch.verdict != "True":
            branch.write(f"if {branch.verdict} is not True: {unknown}.append(({row}, {branch.verdict}))")
        branch.write(f"{'' if branch.verdict == 'True' else 'else: '}{true}[{row}] = None")
        function.write(f"return {true}, {unknown}")

    return _probe(code, given, maybe_unknown, write)
