"""Planning from PDDL."""

from __future__ import annotations

from collections.abc import Callable
from os import PathLike
from pathlib import Path

from askwhy.contract import DEFAULT_SECONDS, Context
from askwhy.errors import InputError, Source
from askwhy.modules.planning.reading import read_pddl
from askwhy.modules.planning.result import Plan
from askwhy.modules.planning.solving import solve

__all__ = ["Plan", "plan", "plan_text"]


def plan(
    domain: str | PathLike[str],
    problem: str | PathLike[str],
    *,
    method: str = "greedy",
    seconds: float = DEFAULT_SECONDS,
    progress: Callable[[str], None] | None = None,
) -> Plan:
    """Plan for two PDDL files. `method` is "greedy", "optimal" or "means_ends"."""
    return solve(Context(seconds, progress=progress), *read_pddl(_file(domain), _file(problem)), method)


def plan_text(
    domain: str,
    problem: str,
    *,
    method: str = "greedy",
    seconds: float = DEFAULT_SECONDS,
    progress: Callable[[str], None] | None = None,
) -> Plan:
    """Like `plan`, for the text of a domain and a problem."""
    sources = Source("the domain", domain), Source("the problem", problem)
    return solve(Context(seconds, progress=progress), *read_pddl(*sources), method)


def _file(path: str | PathLike[str]) -> Source:
    # Old files have Latin-1 in their comments. Anywhere else, the reader refuses what could not be decoded.
    try:
        return Source(str(path), Path(path).read_text(encoding="utf-8", errors="replace"))
    except OSError as error:
        hint = "For PDDL in a string, call plan_text." if "(define" in str(path).lower() else None
        raise InputError("unreadable-file", f"cannot read {str(path)[:200]}: {error.strerror}", None, hint) from None
