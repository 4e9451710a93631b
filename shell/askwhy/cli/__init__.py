"""The command line."""

from __future__ import annotations

import io
import sys

INTERRUPTED = 130


def main() -> None:
    """Run the `askwhy` command."""
    for stream, errors in (sys.stdin, "replace"), (sys.stdout, "backslashreplace"), (sys.stderr, "backslashreplace"):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=errors)
    try:
        from askwhy.cli.group import askwhy

        askwhy(prog_name="askwhy")
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
