"""Runs the command line and the shell inside the test's own process."""

from pathlib import Path

from click.testing import CliRunner

from askwhy.cli.group import askwhy as group

BLOCKS = """\
relation on(block, support)
fact on(a, table), on(b, a), on(c, table), on(d, c)
rule clear: if on(?x, _) and not on(_, ?x) then clear(?x)
method clear_top(?x): if not on(_, ?x) do nothing
method clear_top(?x): if on(?y, ?x) do put_on(?y, table), clear_top(?x)
method put_on(?x, ?y):
  if on(?x, _) as ?old and ?y = "table"
  do clear_top(?x), remove ?old, add on(?x, ?y), print "move {?x} to {?y}"
method put_on(?x, ?y):
  if on(?x, _) as ?old and on(?y, _) and ?x != ?y
  do clear_top(?x), clear_top(?y), remove ?old, add on(?x, ?y), print "move {?x} to {?y}"
"""


def askwhy(*args, input=None):
    """The result has .exit_code, .stdout, .stderr and .output, which is both as a terminal shows them."""
    return CliRunner().invoke(group, [str(arg) for arg in args], input, catch_exceptions=False, prog_name="askwhy")


def shell(*lines, base=None):
    """All that the shell prints for these piped lines."""
    output = askwhy("shell", *([base] if base else []), input="".join(f"{line}\n" for line in lines)).output
    assert "askwhy itself failed" not in output, output
    return output


def base(text, name="base.kb"):
    Path(name).write_bytes(text.encode())
    return name
