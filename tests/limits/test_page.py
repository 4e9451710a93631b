"""docs/limits.md says what model/limits.py does."""

import csv
import re
from decimal import Decimal
from pathlib import Path

from askwhy.model import limits

PAGE = (Path(__file__).parents[2] / "docs" / "limits.md").read_text(encoding="utf-8")


def test_each_constant_has_its_row():
    stated = {name: Decimal(figure.replace(",", "")) for figure, name in re.findall(r"(\S+) <!-- (\w+) -->", PAGE)}
    assert stated == {name: Decimal(str(value)) for name, value in vars(limits).items() if name.startswith("MAX_")}


def test_the_defaults_for_work():
    stated = dict(re.findall(r"^\| `(\w+)` \|.*\| (\S+) \|$", PAGE, flags=re.MULTILINE))
    assert stated == {name: f"{value:,}" if value else "None" for name, value in limits.Limits()._asdict().items()}


def test_the_deepest_parse_tree():
    assert f"treebank | {limits.MAX_NESTING - 4} |" in PAGE


def test_the_longest_quoted_cell():
    assert f"{csv.field_size_limit():,} characters" in PAGE
