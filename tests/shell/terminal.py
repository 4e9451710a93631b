"""askwhy on a real pseudo-terminal, seen through a terminal emulator."""

import os
import sys
import time
from pathlib import Path

import pexpect
import pyte

UP, LEFT, TAB, CTRL_C, CTRL_D = "\x1b[A", "\x1b[D", "\t", "\x03", "\x04"
# prompt_toolkit turns bracketed paste on at the start of each prompt.
_PROMPT = "\x1b[?2004h"
_PATIENCE_SECONDS = 90


class Terminal:
    def __init__(self, *args, columns=100, **variables):
        self.screen = pyte.Screen(columns, 300)
        self.raw = ""
        self._stream = pyte.Stream(self.screen)
        environment = {name: value for name, value in os.environ.items() if name not in ("NO_COLOR", "COLUMNS")}
        environment |= {
            "TERM": "xterm",
            "PYTHONUTF8": "1",
            "ASKWHY_HISTORY": str(Path("history").resolve()),
            **variables,
        }
        self.process = pexpect.spawn(
            sys.executable, ["-m", "askwhy", *args], env=environment, dimensions=(300, columns), encoding="utf-8"
        )
        self.process.delaybeforesend = None
        self._prompts_used = 0

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        self.process.close(force=True)

    @property
    def lines(self):
        rows = (self.screen.buffer[row] for row in range(max(self.screen.buffer, default=0) + 1))
        text = "\n".join("".join(row[column].data for column in range(self.screen.columns)).rstrip() for row in rows)
        return text.rstrip().split("\n")

    @property
    def text(self):
        return "\n".join(self.lines)

    def until(self, condition):
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not condition():
            assert time.monotonic() < deadline and self._read(), f"it never came; the screen shows:\n{self.text}"

    def _read(self):
        try:
            received = self.process.read_nonblocking(65536, timeout=0.5)
        except pexpect.TIMEOUT:
            return True
        except pexpect.EOF:
            return False
        self.raw += received
        self._stream.feed(received)
        return True

    def sees(self, text):
        self.until(lambda: text in self.text)

    def press(self, keys):
        """At a prompt, without ending it."""
        self.until(lambda: self.raw.count(_PROMPT) > self._prompts_used)
        self.process.send(keys)

    def finish(self, keys="\r"):
        """End the present prompt."""
        self.press(keys)
        self._prompts_used += 1

    def enter(self, *lines):
        """Each ends a prompt. Waits for the prompt after the last."""
        for line in lines:
            self.finish(f"{line}\r")
        self.press("")

    def colour_of(self, text):
        row = max(number for number, line in enumerate(self.lines) if text in line)
        return self.screen.buffer[row][self.lines[row].index(text)].fg

    def status(self):
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while self._read():
            assert time.monotonic() < deadline, f"it never ended; the screen shows:\n{self.text}"
        self.process.close()
        return self.process.exitstatus
