"""A notice as plain data. All its text is ready to show, and none of it is escaped."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from askwhy.goals.node import Status
from askwhy.model.translation import reader_language

if TYPE_CHECKING:
    from askwhy.locales.language import Language
    from askwhy.notice.document import Block, Part
    from askwhy.notice.figures import Operation


class Outcome(NamedTuple):
    """One sentence of the decision. `goal` is the name that it is about."""

    text: str
    status: Status
    goal: str


class Reason(NamedTuple):
    """A few sentences, with the source of the rule that they come from and any reasons for them in turn."""

    text: str
    source: str = ""
    reasons: tuple[Reason, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        """Return it, and the reasons beneath it, as plain data."""
        return {"text": self.text, "source": self.source, "reasons": [each.to_dict() for each in self.reasons]}


class Line(NamedTuple):
    """A line of a worksheet. Its `operation` applies its amount to the result so far; a "total" states that result.

    `working` says how the amount of this line comes about or, in a total, how the result is rounded.
    """

    operation: Operation
    label: str
    amount: str
    value: Any
    working: str
    source: str


class Assumption(NamedTuple):
    """A question with no answer, and the answer that was taken instead."""

    question: str
    answer: str
    name: str
    args: tuple[Any, ...]


class Needed(NamedTuple):
    """A question whose answer could settle what is still open."""

    question: str
    name: str
    args: tuple[Any, ...]


@dataclass(frozen=True, repr=False)
class Content:
    """All that a notice says.

    `facts` chose the rules behind the amounts. It is not `complete` if some amounts have no room for their own
    calculation. `changes` may be empty although some change would do. `otherwise` says what they would lead to.
    """

    outcome: Sequence[Outcome]
    reasons: Sequence[Reason]
    worksheets: Sequence[Sequence[Line]]
    complete: bool
    facts: Sequence[str]
    assumptions: Sequence[Assumption]
    needed: Sequence[Needed]
    changes: Sequence[str]
    otherwise: str
    letter: Sequence[Block | Part] | None = None
    language: Language | None = field(default_factory=reader_language, compare=False)
