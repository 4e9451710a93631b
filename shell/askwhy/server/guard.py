"""What is turned away before the rules see it: other sites' pages, and bodies that are too large."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from ipaddress import ip_address

from starlette.types import Receive, Scope

from askwhy.errors import InputError
from askwhy.model.limits import MAX_REQUEST_BYTES


class Guard:
    def __init__(self, hosts: Iterable[str]) -> None:
        self._hosts = {host.lower() for host in hosts}
        self._is_welcome = lru_cache(64)(self._judge)

    def check(self, scope: Scope) -> None:
        headers = dict(scope["headers"])
        if not self._is_welcome((scope.get("server") or ("",))[0], headers.get(b"host", b"localhost")):
            hint = "Behind a proxy, give the public name to --allow-host, or to create_app in hosts."
            raise InputError(
                "unknown-host", "this server listens on loopback, and does not go by that name", None, hint
            )
        if scope["method"] != "POST":
            return
        # A browser names the page's origin, and asks leave before it sends JSON from another. Forms need no leave.
        if b"origin" in headers and headers.get(b"content-type", b"").split(b";")[0].strip() != b"application/json":
            raise InputError("not-json", "a request from a web page must have Content-Type: application/json")
        length = headers.get(b"content-length", b"")
        if length.isdigit() and (len(length) > 20 or int(length) > MAX_REQUEST_BYTES):
            raise _too_large()

    def _judge(self, address: str, header: bytes) -> bool:
        """Any site can point a name of its own at loopback, and its pages would then count as this server's."""
        host = header.decode("latin-1").lower()
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        is_local = name == "localhost" or name.endswith(".localhost") or _loopback(name) is not None
        return is_local or name in self._hosts or not _loopback(address)


def _loopback(name: str) -> bool | None:
    """None if it is not an address at all."""
    try:
        address = ip_address(name)
    except ValueError:
        return None
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


async def body_of(receive: Receive) -> bytes:
    chunks: list[bytes] = []
    size = 0
    while (message := await receive())["type"] == "http.request":
        chunks.append(message.get("body", b""))
        if (size := size + len(chunks[-1])) > MAX_REQUEST_BYTES:
            raise _too_large()
        if not message.get("more_body"):
            return b"".join(chunks)
    raise InputError("bad-json", "the request was cut short")


def _too_large() -> InputError:
    hint = "Send the cases in several requests."
    return InputError("limit-body", f"a request may have at most {MAX_REQUEST_BYTES:,} bytes", None, hint)
