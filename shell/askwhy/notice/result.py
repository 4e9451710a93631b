"""The notice that users hold."""

from __future__ import annotations

import json
from typing import Any

from askwhy.model.translation import in_own_language
from askwhy.notice.content import Assumption, Content, Line, Needed
from askwhy.notice.document import blocks_of
from askwhy.notice.formats import rendered
from askwhy.values import as_json, from_result

VERSION = 1


class Notice(Content):
    """A decision for the person whom it affects. `str()` gives it as text."""

    def to_dict(self) -> dict[str, Any]:
        """Return what `to_json` writes."""

        def entry(item: Assumption | Needed | Line, key: str) -> dict[str, Any]:
            return item._asdict() | {key: as_json(from_result(getattr(item, key)))}

        return {
            "format": "askwhy notice",
            "version": VERSION,
            "outcome": [each._asdict() for each in self.outcome],
            "reasons": [each.to_dict() for each in self.reasons],
            "worksheets": [[entry(line, "value") for line in sheet] for sheet in self.worksheets],
            "complete": self.complete,
            "facts": list(self.facts),
            "assumptions": [entry(each, "args") for each in self.assumptions],
            "needed": [entry(each, "args") for each in self.needed],
            "changes": list(self.changes),
            "otherwise": self.otherwise,
            "text": str(self),
        }

    def to_json(self) -> str:
        """Return the notice as JSON text."""
        return json.dumps(self.to_dict())

    def to_markdown(self) -> str:
        """Return the notice as Markdown, with its worksheets as tables."""
        return self.render("markdown")

    def to_html(self) -> str:
        """Return one page without scripts, made to be printed."""
        return self.render("html")

    @in_own_language
    def render(self, format: str = "text") -> str:
        """Return the notice as "text", "markdown", "html" or "json". Raises `InputError` for any other format."""
        return self.to_json() if format == "json" else rendered(blocks_of(self), format)

    def __str__(self) -> str:
        return self.render()

    def __repr__(self) -> str:
        return f"<Notice: {' '.join(each.text for each in self.outcome)!r}>"

    def _repr_html_(self) -> str:
        from askwhy.goals.page import framed

        return framed(self.to_html())
