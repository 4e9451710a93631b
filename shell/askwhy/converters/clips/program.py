"""A CLIPS program as a knowledge base, construct by construct."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from copy import deepcopy
from pathlib import Path as FilePath

from askwhy.converters.clips import templates
from askwhy.converters.clips.actions import RULE, ActionBody, has_effect
from askwhy.converters.clips.bodies import FunctionBody, Path, Routine
from askwhy.converters.clips.context import Bindings, Context, Findings, Item, Shape
from askwhy.converters.clips.expressions import Expressions, parameters_of
from askwhy.converters.clips.patterns import Patterns, alternatives_of
from askwhy.converters.clips.reading import Comments, File, Node, malformed, read
from askwhy.converters.code import TRUE, Level
from askwhy.converters.draft import Draft, comment, differences, unsupported
from askwhy.errors import InputError, LimitError, LoadError
from askwhy.model.limits import MAX_CLIPS_CHARACTERS, MAX_NESTING
from askwhy.model.text_files import read_source

_NAMED = ("deftemplate", "deffacts", "defrule", "deffunction")
_MOST_SALIENCE = 10_000
_WORDS_SHOWN = 10

_ALWAYS = (
    "Among matches of the same priority, the newest fires first, as under CLIPS's depth strategy. Where one change"
    " enables several, the rule written first goes first, and then the newest facts. CLIPS may choose otherwise.",
    "Numbers are exact, and there is one kind: 1.0 equals 1 and is printed as 1, 0.1 + 0.2 equals 0.3, and a third is"
    " printed as 1/3. Roots, logarithms and trigonometry have 15 significant digits.",
    'Symbols and strings are both text, so red equals "red", and a string in a printed list has no quotes.',
    "An error in a rule ends the run, and the actions of that firing are taken back.",
)
_NOTES = {
    "net changes": "A match of forall, or of an exists or a nested not with more than one plain pattern, does not fire"
    " again for having been false only in the middle of one firing. It counts as new from the latest change that could"
    " have enabled it.",
    "modify": "A modify that changes no slot does nothing, as in CLIPS 6.4. If two patterns of a rule match the same"
    " fact and the rule modifies it through one of them, the other no longer names it.",
    "types": "The types of slots are checked whenever a fact is added. CLIPS checks only constants, by default.",
    "write": "A line is printed when it is finished, or when the run ends, which then takes another firing.",
    "upper": "upper changes all letters, where upcase changes only those of ASCII.",
    "lower": "lower changes all letters, where lowcase changes only those of ASCII.",
}


def draft_of(paths: Sequence[FilePath]) -> Draft:
    """Files of facts come last, since CLIPS loads them after the reset that asserts the deffacts."""
    ordered = sorted(paths, key=lambda path: _has_only_facts(path.name))
    files = [read(read_source(path, MAX_CLIPS_CHARACTERS, lenient=True)) for path in ordered]
    if not any(file.nodes for file in files):
        raise LoadError([InputError("empty-file", "this file has no constructs or facts", files[0].source.span(0))])
    words = {node.text for file in files for top in file.nodes for node in top.walk() if node.kind == "symbol"}
    findings = Findings()
    for _ in range(MAX_NESTING):
        before = deepcopy(findings)
        draft = _Translation(files, findings, words).draft
        if findings == before:
            return draft
    message = f"functions may call one another at most {MAX_NESTING} deep"
    raise LoadError([LimitError("limit-nesting", message, files[0].source.span(0))])


def _has_only_facts(file_name: str) -> bool:
    return file_name.lower().endswith(".fct")


def _name_of(construct: Node) -> str:
    name = construct.expect(1)[0]
    if not name.symbol:
        raise malformed(f"a name must follow {construct.head}", name)
    if "::" in name.text.removeprefix("MAIN::"):
        raise unsupported("a construct in a module other than MAIN", name)
    return name.text.removeprefix("MAIN::")


def _description(construct: Node) -> tuple[str, tuple[Node, ...]]:
    """The string after its name as a comment, and what follows."""
    rest = construct.arguments[1:]
    return (comment(rest[0].text), rest[1:]) if rest and rest[0].kind == "string" else ("", rest)


class _Translation:
    """One pass over the program. It is the last if it adds nothing to the findings."""

    def __init__(self, files: Sequence[File], findings: Findings, words: set[str]) -> None:
        self.draft = Draft()
        self._context = Context(findings, {}, words)
        constructs = [node for file in files if not _has_only_facts(file.source.name) for node in file.nodes]
        self._commands = _closing_commands(constructs)
        self._define(constructs)
        for file in files:
            self._file(file, is_one_of_many=len(files) > 1)
        start = Node("list", "", (), files[0].source, 0, 0)
        if self._context.helpers:
            definitions = "".join(self._context.helpers.values())
            self.draft.add(f"\n{comment('What CLIPS has built in.')}{definitions}", start)
        names = ", ".join(FilePath(file.source.name).name for file in files)
        heading = f"{comment(f'Converted from CLIPS: {names}')}#\n{differences('CLIPS', self._notes())}\n"
        self.draft.add(heading + self._ordered_facts(), start, first=True)

    def _define(self, constructs: Sequence[Node]) -> None:
        """Collect the definitions. As in CLIPS, a later one replaces an earlier one of the same name."""
        context = self._context
        for node in constructs:
            with self.draft.converting(node):
                if node.head in _NAMED:
                    context.definitions[node.head, _name_of(node)] = node
                if node.head == "deftemplate":
                    context.templates[_name_of(node)] = templates.slots_of(node)
        functions = {name: node for (keyword, name), node in context.definitions.items() if keyword == "deffunction"}
        callers: dict[str, set[str]] = {name: set() for name in functions}
        for name, function in functions.items():
            for call in function.walk():
                callers.get(call.head, set()).add(name)
        waiting = [name for name, function in functions.items() if any(map(has_effect, function.walk()))]
        while waiting:
            if (name := waiting.pop()) not in context.procedures:
                context.procedures.add(name)
                waiting += callers[name]
        self._globals: dict[str, tuple[Node, Item]] = {}
        for node in constructs:
            if node.head == "defglobal":
                with self.draft.converting(node):
                    self._define_globals(node)

    def _define_globals(self, construct: Node) -> None:
        context, expressions = self._context, Expressions(self._context, construct)
        for variable, expression in _assignments(construct):
            value = expressions.value(expression, {})
            self._globals[variable.text] = variable, value
            context.globals[variable.text] = value._replace(code=context.named(variable.text, "global"))

    def _file(self, file: File, *, is_one_of_many: bool) -> None:
        self._comments = Comments(file)
        end = Node("list", "", (), file.source, len(file.source.text), len(file.source.text))
        if is_one_of_many:
            self.draft.add(f"\n{comment(f'From {FilePath(file.source.name).name}')}\n", end)
        for node in file.nodes:
            with self.draft.converting(node):
                before = self._comments.before(node.start)
                if _has_only_facts(file.source.name):
                    self.draft.add(before + self._facts([node], Expressions(self._context, node)), node)
                else:
                    text = self._construct(node)
                    self.draft.add(f"\n{before}{self._comments.through(node)}{text}", node)
        self.draft.add(f"\n{self._comments.through(end)}", end)

    def _construct(self, node: Node) -> str:
        expressions = Expressions(self._context, node)
        if node in self._commands or (node.head == "defmodule" and _name_of(node) == "MAIN"):
            return comment(f"Not needed in askwhy: {' '.join(node.span.text.split())}")
        if node.head == "defglobal":
            return "".join(self._global(variable) for variable, _ in _assignments(node))
        if node.head == "defmodule":
            raise unsupported("a module", node.items[0], "Keep the phase in a fact, and test it in each rule.")
        if node.head.startswith("def") and node.head not in _NAMED:
            raise unsupported(node.head, node.items[0])
        if node.head not in _NAMED:
            hint = "Facts go in a deffacts, or in a file whose name ends in .fct."
            raise unsupported("anything but a construct, such as a defrule,", node, hint)
        name = _name_of(node)
        if self._context.definitions[node.head, name] is not node:
            return comment(f"Left out, since a later one replaces it: {node.head} {name}")
        description, rest = _description(node)
        match node.head:
            case "deftemplate" if name not in self._context.templates:
                return ""  # Its error has been reported.
            case "deftemplate":
                return description + templates.declaration(name, node, expressions)
            case "deffacts":
                return comment(name) + description + self._facts(rest, expressions)
            case "deffunction":
                return description + self._function(name, node, expressions)
        return description + self._rule(name, node, rest)

    def _global(self, variable: Node) -> str:
        if variable.text not in self._globals:
            return ""  # Its error has been reported.
        latest, value = self._globals[variable.text]
        if latest is not variable:
            return comment(f"Left out, since a later one replaces it: ?*{variable.text}*")
        return f"value {self._context.globals[variable.text].code} = {value.code}\n"

    def _facts(self, nodes: Sequence[Node], expressions: Expressions) -> str:
        """A `fact` statement takes only constants, so globals give way to their values."""
        context = self._context
        named, context.globals = context.globals, {name: value for name, (_, value) in self._globals.items()}
        try:
            return "".join(
                f"{self._comments.through(each)}fact {templates.fact(each, {}, expressions)}\n" for each in nodes
            )
        finally:
            context.globals = named

    def _function(self, name: str, node: Node, expressions: Expressions) -> str:
        context = self._context
        parameters, statements = parameters_of(node)
        bindings: Bindings = {}
        variables = [expressions.variable(each.text) for each in parameters]
        for position, (each, variable) in enumerate(zip(parameters, variables, strict=True)):
            shape = Shape.MULTIFIELD if each.kind == "multifield" else Shape.NOT_KNOWN
            bindings[each.text] = Item(variable, context.widen(name, position, shape))
        context.named(name, "deffunction", *variables)
        routine = Routine(context.names.of(name, "deffunction"), [each.text for each in variables], bindings)
        if name in context.procedures:
            procedure = ActionBody(name, expressions, self._comments)
            procedure.follow(Path(routine, dict(bindings)), statements)
            return "".join(procedure.definitions)
        function = FunctionBody(name, expressions)
        function.declare(routine)
        function.follow(Path(routine, dict(bindings)), statements)
        return "".join(function.declarations + function.definitions)

    def _rule(self, name: str, node: Node, parts: Sequence[Node]) -> str:
        arrow = next((position for position, each in enumerate(parts) if each.symbol == "=>"), None)
        if arrow is None:
            raise malformed(f"the rule {name} has no =>", node)
        left, right = parts[:arrow], parts[arrow + 1 :]
        priority = ""
        if left and left[0].head == "declare":
            priority, left = self._priority(left[0]), left[1:]
        alternatives = alternatives_of(left)
        text = comment("One rule for each branch of `or`, since CLIPS fires each." * (len(alternatives) > 1))
        for elements in alternatives:
            expressions, path = Expressions(self._context, node), Path(RULE, {})
            patterns, conditions = Patterns(expressions), []
            for element in elements:
                if (condition := patterns.condition(element, path.bindings)) != TRUE:
                    remarks = self._comments.through(element.node)
                    conditions.append(f"\n{remarks}" * bool(remarks) + condition.at(Level.AND))
            body = ActionBody(name, expressions, self._comments)
            body.follow(path, right)
            text += f"rule {self._context.rule_names.fresh(name)}{priority}: when {' and '.join(conditions) or TRUE}"
            text += f" do {body.actions(path)}{''.join(body.definitions)}"
        return text

    def _priority(self, declaration: Node) -> str:
        salience = 0
        for each in declaration.arguments:
            if each.head == "salience":
                salience = Expressions(self._context, each).value(each.expect(1, 1)[0], {}).value
                if type(salience) is not int or abs(salience) > _MOST_SALIENCE:
                    raise unsupported("a salience that is not a constant integer from -10000 to 10000", each)
            elif each.head != "auto-focus" or each.expect(1, 1)[0].symbol != "FALSE":
                raise unsupported("this property of a rule", each)
        return f" priority {salience}" if salience else ""

    def _ordered_facts(self) -> str:
        names = [name for name, lengths in self._context.findings.lengths.items() if lengths]
        declarations = "".join(templates.ordered_declaration(name, self._context) for name in names)
        return declarations and comment("Ordered facts.") + declarations

    def _notes(self) -> Iterator[str]:
        context = self._context
        yield from _ALWAYS
        if both := sorted(context.texts["symbol"] & context.texts["string"]):
            more = f" and {len(both) - _WORDS_SHOWN} more" * (len(both) > _WORDS_SHOWN)
            words = ", ".join(both[:_WORDS_SHOWN]) + more
            yield f"Check these, which the program has both as symbols and as strings: {words}."
        topics = context.notes | context.helpers.keys() | context.findings.builtins
        yield from (note for topic, note in _NOTES.items() if topic in topics)


def _assignments(construct: Node) -> Iterator[tuple[Node, Node]]:
    """Each variable of a defglobal with its expression."""
    parts = construct.arguments
    parts = parts[1:] if parts and parts[0].symbol == "MAIN" else parts
    for start in range(0, len(parts), 3):
        variable, *rest = parts[start : start + 3]
        if variable.kind != "global" or len(rest) < 2 or rest[0].symbol != "=":
            raise malformed("a global is defined as ?*name* = value", variable)
        yield variable, rest[1]


def _closing_commands(constructs: Sequence[Node]) -> list[Node]:
    """A `(clear)` at the start and `(reset) (run) (exit)` at the end, which is what `askwhy run` does anyway."""
    rest, found = list(constructs), []
    for command in ("exit", "run", "reset"):
        if rest and rest[-1].head == command and not rest[-1].arguments:
            found.append(rest.pop())
    return found + [node for node in rest[:1] if node.head == "clear"]
