"""Consultations, and changes of mind."""

from __future__ import annotations

from typing import TYPE_CHECKING

from askwhy.errors import did_you_mean
from askwhy.repl import dialogue
from askwhy.repl.command import command, mistake
from askwhy.repl.loading import forgotten_relations
from askwhy.repl.screen import note, say, warn
from askwhy.repl.tokens import comma_separated

if TYPE_CHECKING:
    from askwhy import Consultation, Question
    from askwhy.repl.shell import Shell


def _answered_names(shell: Shell) -> list[str]:
    return [str(asked) for asked, _ in dialogue.answered(shell.session)]


@command("consult", "[GOALS]", examples=["consult", "consult carnivore"])
def consult(shell: Shell, text: str) -> None:
    """Be asked the questions that settle the base's goals, or the goals that you name.

    A consultation that you left goes on. After one that ended, a new one starts; facts that you added stay.
    At a question, type help for what else you can say.
    """
    earlier = shell.consultation
    if text in _bundled_but_not_defined(shell):
        raise mistake(f"{text} is a base, not a goal", f"Type load {text}, and then consult.")
    if earlier and not text and earlier.question:
        shell.converse(earlier)
        return
    if earlier and not text:
        while earlier.back():
            pass
    shell.workspace.about_to_run()
    with shell.working("Running"):
        consultation = shell.session.consult(*comma_separated(text))
    if earlier and text:
        consultation.asked = list(earlier.asked)
    for name in forgotten_relations(shell.session, [goal.name for goal in consultation.goals]):
        warn(f"note: the goals rest on {name}, which has no facts")
    shell.converse(consultation)


def _bundled_but_not_defined(shell: Shell) -> set[str]:
    from askwhy import bundled

    return set(bundled()) - set(shell.kb.program.declarations)


def _latest(shell: Shell) -> Consultation:
    if shell.consultation is None:
        raise mistake("there has been no consultation", "Type consult to start one.")
    return shell.consultation


@command("result", examples=["result"], aliases=["goals"])
def result(shell: Shell, _text: str) -> None:
    """Show the goals as they stand, and what is missing."""
    if shell.consultation is None:
        shell.workspace.about_to_run()
        shell.consultation = shell.session.consult()
    shell.show_result()


@command("answers", examples=["answers"])
def answers(shell: Shell, _text: str) -> None:
    """List the answers given so far."""
    shell.page(dialogue.answer_lines(shell.session))


def _answer_named(shell: Shell, text: str) -> Question:
    questions = [asked for asked, _ in dialogue.answered(shell.session)]
    by_name = {"".join(str(asked).split()): asked for asked in questions}
    by_name |= {str(number): asked for number, asked in enumerate(questions, 1)}
    if (key := "".join(text.split())) not in by_name:
        hint = did_you_mean(text, map(str, questions)) or "Type answers to list them."
        raise mistake(f"there is no answer {text}", hint)
    return by_name[key]


@command(
    "change",
    "[N | QUESTION] [= ANSWER]",
    examples=["change", "change 2", "change eats_meat = no"],
    completes=_answered_names,
)
def change(shell: Shell, text: str) -> None:
    """Change an earlier answer, and go on from there.

    The other answers stay, except those that no longer matter.
    """
    from askwhy.api.consultation import typed_answer

    if not text:
        answers.run(shell, "")
        if not shell.session.answers or not (text := (shell.read("Which one? ", _answered_names(shell)) or "").strip()):
            return
    which, equals, typed = text.partition("=")
    asked = _answer_named(shell, which.strip())
    session = shell.session
    value = typed_answer(session, asked, typed) if equals else dialogue.ask_again(shell.reader, session, asked)
    if value is None:
        note("The answer stays as it was.")
    elif shell.consultation is None:
        with shell.debugger.watching(session):
            session.answer(asked.name, *asked.args, value=value)
        say(f"{asked} is now ", dialogue.spoken(value))
    else:
        with shell.debugger.watching(session):
            dropped = shell.consultation.change(asked.name, *asked.args, value=value)
        if dropped:
            note(f"No longer needed: {', '.join(map(str, dropped))}.")
        shell.converse(shell.consultation)


@command("back", examples=["back"])
def back(shell: Shell, _text: str) -> None:
    """Take back the last answer, and be asked again."""
    if _latest(shell).back() is None:
        raise mistake("there is no answer to take back")
    shell.converse(_latest(shell))


@command("forget", "N | QUESTION", examples=["forget 1", "forget has_hair"], completes=_answered_names)
def forget(shell: Shell, text: str) -> None:
    """Take one answer back, so that its question is open again."""
    asked = _answer_named(shell, text)
    with shell.debugger.watching(shell.session):
        shell.session.forget(asked.name, *asked.args)
    say(f"{asked} is open again.")
