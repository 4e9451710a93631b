"""Runs the command line and the shell inside the test's own process."""

from click.testing import CliRunner

from askwhy.cli.group import askwhy as group


def askwhy(*args, input=None):
    """The result has .exit_code, .stdout, .stderr and .output, which is both as a terminal shows them."""
    return CliRunner().invoke(group, [str(arg) for arg in args], input, catch_exceptions=False, prog_name="askwhy")


def shell(*lines, base=None):
    """All that the shell prints for these piped lines."""
    return askwhy("shell", *([base] if base else []), input="".join(f"{line}\n" for line in lines)).output
