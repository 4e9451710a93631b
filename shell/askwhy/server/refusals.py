"""An error as the answer to a request: its cause, but no path, line of the rules, or data of the host's."""

from __future__ import annotations

import logging
import re
from typing import Any

from askwhy.errors import Error, LimitError, RuleError
from askwhy.model.limits import Limits
from askwhy.server.privacy import Privacy

log = logging.getLogger("askwhy.server")

_HOSTS_FAULT = 502
_STATUSES = {
    "bad-json": 400,
    "unknown-host": 400,
    "not-allowed": 403,
    "not-found": 404,
    "wrong-method": 405,
    "limit-body": 413,
    "limit-cases": 413,
    "not-json": 415,
    "busy": 429,
    "host-error": _HOSTS_FAULT,
    "missing-function": _HOSTS_FAULT,
}
_LONGEST = 1000
_BINDINGS = re.compile(r"(?:, | \()with \?.*", re.DOTALL)


class InCase(Error):
    """An error in one of several cases."""

    def __init__(self, error: Error, index: int) -> None:
        super().__init__(error.code, error.message)
        self.error = error
        self.index = index


def refusal(error: Error, privacy: Privacy, limits: Limits) -> tuple[int, dict[str, Any]]:
    where: dict[str, Any] = {}
    if isinstance(error, InCase):
        where["case"] = error.index
        error = error.error
    message, hint = error.message, error.hint
    status = _STATUSES.get(error.code, 422)
    if isinstance(error, RuleError):
        where |= {"rule": error.rule} if error.rule else {}
        is_private = privacy.held or privacy.calls_host
        rule = f"rule {error.rule}" if error.rule else "a rule"
        if error.code == "limit-time":
            message = f"this takes longer than the limit of {limits.seconds:g} s" + f", in {rule}" * bool(error.rule)
            hint = "A rule may be running away, or the request may be too large."
        elif isinstance(error, LimitError):
            message = _BINDINGS.sub(lambda found: ")" * found[0].startswith(","), message) if is_private else message
        elif is_private or error.code == "module-error":
            log.warning("%s", error, exc_info=error.__cause__)
            message, hint = f"{rule} failed: {error.code.replace('-', ' ')}", "The server's log has the details."
    said = {"code": error.code, "message": message, "hint": hint}
    return status, {
        "error": {key: text and privacy.without_paths(text)[:_LONGEST] for key, text in said.items()} | where
    }
