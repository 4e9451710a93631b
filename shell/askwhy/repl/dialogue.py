"""The questions and answers of a consultation, for `askwhy consult` and for the shell alike."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from itertools import chain
from typing import TYPE_CHECKING, Any

from askwhy.api.consultation import typed_answer
from askwhy.api.results import missing_from, question
from askwhy.errors import Error, InputError, did_you_mean
from askwhy.model.spelling import plain
from askwhy.model.types import Type
from askwhy.model.unknown import Unknown
from askwhy.model.values import UNKNOWN, from_python
from askwhy.repl.progress import Progress
from askwhy.repl.reader import Reader, open_reader
from askwhy.repl.results import explanation, explanation_lines, missing_lines, written
from askwhy.repl.screen import Line, Piece, complain, note, say, say_lines, styled, warn

if TYPE_CHECKING:
    from askwhy import Consultation, GoalTree, Question, Session

_WORDS = {
    "why": "why this is asked; again, one rule further up",
    "unknown": "you do not know; the rules will do without, if they can",
    "back": "go back one question",
    "answers": "list the answers so far",
    "how": "how things stand; or `how NAME`, for something already settled",
    "help": "show this",
    "quit": "stop here",
}
_SYNONYMS = {"exit": "quit", "undo": "back"}
_LONGEST_PROMPT = 40
_INDENT = "   "
_KINDS = {"integer": "whole number", "date": "date (YYYY-MM-DD)", "any": "answer"}


def converse(
    consultation: Consultation,
    reader: Reader | None = None,
    tracing: Callable[[], AbstractContextManager[object]] = nullcontext,
) -> bool:
    """Ask until no question is left, which gives True, or until the user leaves or the input ends."""
    reader = reader or open_reader()
    if reader.is_interactive and consultation.question and not consultation.history:
        note("At any question you can also type why, unknown, back, help or quit.")
    while True:
        with Progress("Thinking", session=consultation.session):
            asked = consultation.question
        if asked is None:
            return True
        progress = consultation.progress
        left = "the last one in sight" if progress.open <= 1 else f"{progress.open - 1} more in sight"
        say()
        say(styled(f"{progress.answered + 1}. {asked.text}", "bold"), styled(f"  ({left})", "dim"))
        if not _Turn(consultation, asked, reader, tracing).take():
            return False


class _Turn:
    """One question, until it is answered or taken back."""

    def __init__(
        self,
        consultation: Consultation,
        asked: Question,
        reader: Reader,
        tracing: Callable[[], AbstractContextManager[object]],
    ) -> None:
        self.consultation = consultation
        self.asked = asked
        self.reader = reader
        self.tracing = tracing
        self.reasons: Iterator[str] | None = None

    def take(self) -> bool:
        """False if the user leaves."""
        say_lines(guidance(self.asked))
        choices = [*choices_of(self.asked.type), *_WORDS]
        while (line := self.reader.answer(prompt_for(self.asked.type), choices)) is not None:
            word, _, rest = self._as_command(line).partition(" ")
            if word == "quit":
                return False
            try:
                if self._handle(line, word, rest):
                    return True
            except InputError as error:
                refuse(error, None if word else line)
            except Error as error:
                complain(error)
        return False

    def _as_command(self, line: str) -> str:
        """A question's own choices come first, so a colon ahead of a word makes it a command for certain."""
        text = line.strip()
        if text.casefold() in map(str.casefold, choices_of(self.asked.type)):
            return ""
        word, _, rest = text.removeprefix(":").partition(" ")
        word = word.casefold().removesuffix("?")
        word = _SYNONYMS.get(word, word)
        takes_free_text = self.asked.type.kind in ("text", "list", "any") and not text.startswith(":")
        fits = not rest or (word == "how" and not takes_free_text)
        return f"{word} {rest}" if word in _WORDS and fits else ""

    def _handle(self, line: str, word: str, rest: str) -> bool:
        """Whether the consultation has moved."""
        consultation = self.consultation
        match word:
            case "":
                value = typed_answer(consultation.session, self.asked, line)
                with self.tracing():
                    consultation.answer(value)
                return True
            case "unknown":
                with self.tracing():
                    consultation.answer(UNKNOWN)
                return True
            case "back":
                if consultation.back():
                    return True
                note(f"{_INDENT}This is the first question.")
            case "why":
                self._climb()
            case "how":
                tree = explanation(consultation.session, rest.strip()) if rest.strip() else standing(consultation)
                _indented(explanation_lines(tree.summary()))
            case "answers":
                _indented(answer_lines(consultation.session))
            case "help":
                say_lines(guidance(self.asked))
                say(f"{_INDENT}Answer with {wanted(self.asked.type)}, or type:")
                _indented(["  ", styled(f"{name:9}", "name"), meaning] for name, meaning in _WORDS.items())
        return False

    def _climb(self) -> None:
        if self.reasons is None:
            with Progress("Explaining"):
                self.reasons = self.consultation.why().why()
        if (paragraph := next(self.reasons, None)) is None:
            note(f"{_INDENT}That is what this consultation is to settle.")
            self.reasons = None
        else:
            _indented(explanation_lines(paragraph, numbered=False))
            if higher := next(self.reasons, None):
                self.reasons = chain([higher], self.reasons)
                if self.reader.is_interactive:
                    note(f"{_INDENT}Type why again to see what that is needed for.")


def standing(consultation: Consultation) -> GoalTree:
    """One goal tree for the consulted goals. No default is assumed for a question that is still to be asked."""
    from askwhy.engine.explain import explain_goal, explain_goals
    from askwhy.goals.tree import GoalTree

    space, goals = consultation.session.space(assume=consultation.question is None), consultation.goals
    return GoalTree(explain_goal(space, goals[0]) if len(goals) == 1 else explain_goals(space, goals))


def ask_again(reader: Reader, session: Session, asked: Question) -> Any:
    """A new answer to one question; None if the user gives none."""
    say(styled(asked.text, "bold"))
    say_lines(guidance(asked))
    while (line := reader.answer(prompt_for(asked.type), [*choices_of(asked.type), "unknown"])) and line != "quit":
        try:
            return typed_answer(session, asked, line)
        except InputError as error:
            refuse(error, None)
    return None


def refuse(error: InputError, typed: str | None) -> None:
    near_word = did_you_mean(typed.strip(), [*_WORDS, "yes", "no"]) if typed else None
    hint = error.hint or near_word or "Type help to see what you can answer."
    warn(_INDENT, styled(f"{error.message}.", "false"), f" {hint}")


def choices_of(expected: Type) -> list[str]:
    if expected.kind == "list" and expected.item:
        return choices_of(expected.item)
    return ["yes", "no"] if expected.kind == "boolean" else [plain(choice) for choice in expected.choices]


def wanted(expected: Type) -> str:
    """What an answer has to be, in words."""
    if expected.kind == "list":
        items = f" ({', '.join(choices)})" if (choices := choices_of(expected)) else ""
        return f"a list with commas{items}, or [] for none"
    if choices := choices_of(expected):
        return " or ".join(filter(None, [", ".join(choices[:-1]), choices[-1]]))
    return "any text" if expected.kind == "text" else f"a {_kind_and_range(expected)}"


def prompt_for(expected: Type) -> str:
    choices = "/".join(choices_of(expected))
    if expected.kind == "list":
        return f"{_INDENT}list> "
    return f"{_INDENT}{'choice' if len(choices) > _LONGEST_PROMPT else choices or _kind_and_range(expected)}> "


def _kind_and_range(expected: Type) -> str:
    kind = expected.term or _KINDS.get(expected.kind, expected.kind)
    low, high = (None if bound is None else plain(bound) for bound in (expected.low, expected.high))
    return kind + (f" from {low}" if low else "") + (f" {'to' if low else 'up to'} {high}" if high else "")


def guidance(asked: Question) -> Iterator[Line]:
    """The question's help, and what its prompt has no room for."""
    if asked.help:
        yield [styled(f"{_INDENT}{asked.help}", "dim")]
    if prompt_for(asked.type).strip() in ("list>", "choice>"):
        yield [styled(f"{_INDENT}Answer with {wanted(asked.type)}.", "dim")]


def answered(session: Session) -> list[tuple[Question, Any]]:
    program = session.kb.program
    return [(question(program, name, from_python(args)), value) for (name, args), value in session.answers.items()]


def answer_lines(session: Session) -> Iterator[Line]:
    if not (answers := answered(session)):
        yield [styled("No question has been answered.", "dim")]
    for number, (asked, value) in enumerate(answers, 1):
        yield [f"{number}. {asked.text} ", spoken(value), styled(f"  ({asked})", "dim")]


def spoken(value: Any) -> Piece:
    """An answer or an outcome as it would be said."""
    if isinstance(value, bool):
        return styled("yes", "true") if value else styled("no", "false")
    return styled(value if isinstance(value, str) else written(value), "unknown" if value is UNKNOWN else "bold")


def missing(consultation: Consultation) -> list[Question]:
    settled = consultation.session.settle(consultation.goals, assume=False)
    return missing_from(consultation.session.kb.program, [each for each in settled if type(each) is Unknown])


def outcome_lines(consultation: Consultation) -> Iterator[Line]:
    yield [styled("Result" if consultation.question is None else "Result so far", "bold")]
    for goal, value in consultation.outcome.items():
        yield [f"{_INDENT}{goal}: ", spoken(value)]
    yield from ([_INDENT, *line] for line in missing_lines(missing(consultation)))


def _indented(lines: Iterator[Line]) -> None:
    say_lines([_INDENT, *line] for line in lines)
