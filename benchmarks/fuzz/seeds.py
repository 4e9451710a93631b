"""Inputs to start from, out of the manual, the bundled bases and the tests."""

from __future__ import annotations

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
LONGEST = 6_000


def files(pattern: str) -> list[str]:
    return [path.read_text(encoding="utf-8") for path in sorted(ROOT.glob(pattern))]


def examples(fence: str) -> list[str]:
    """The manual's blocks whose first line has this pattern."""
    block = re.compile(rf"^```[^\n]*?(?:{fence})[^\n]*\n(.*?)^```", re.MULTILINE | re.DOTALL)
    return [text for page in files("docs/*.md") for text in block.findall(page)]


def in_tests(folder: str, pattern: str) -> list[str]:
    """The strings in a folder of tests that have this pattern."""
    nodes = (node for source in files(f"tests/{folder}/*.py") for node in ast.walk(ast.parse(source)))
    texts = (node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str))
    return [text for text in texts if re.search(pattern, text)]


def usable(texts: list[str]) -> list[str]:
    """Training a net or reading WordNet would take all the time."""
    slow = re.compile(r"\b(deep|learners|wordnet)\.|cp_sat|\.crf")
    return [text for text in dict.fromkeys(texts) if len(text) <= LONGEST and not slow.search(text)]
