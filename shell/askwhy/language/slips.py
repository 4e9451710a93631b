"""What to tell somebody whose text does not parse."""

from __future__ import annotations

from typing import TYPE_CHECKING

from askwhy.errors import Error
from askwhy.language.forms import Page

if TYPE_CHECKING:
    from askwhy.language.parser import Stuck


def diagnose(stuck: Stuck, page: Page) -> Error:
    found = f"`{stuck.found.text}` cannot come here" if stuck.found.text else "the statement ends too early"
    return page.error(stuck.found, "syntax", found, f"Expected one of: {' '.join(sorted(stuck.expected))}")
