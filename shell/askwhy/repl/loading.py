"""Loads a base together with tables of facts."""

from __future__ import annotations

import os
from collections.abc import Sequence

import askwhy
from askwhy.model.spelling import quoted


def load_base(names: Sequence[str], tables: Sequence[tuple[str, str]] = ()) -> askwhy.KnowledgeBase:
    """Paths or bundled names as one base, with a `load` statement for each (relation, file)."""
    kb = askwhy.load(*names) if names else askwhy.parse("")
    statements = [f"load {name} from {quoted(os.path.abspath(path))}" for name, path in tables]
    return kb.extended("\n".join(statements)) if statements else kb
