"""The routes."""

from __future__ import annotations

import logging
from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import suppress
from inspect import isawaitable, iscoroutinefunction
from typing import Any

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from askwhy.api.base import KnowledgeBase
from askwhy.errors import Error, InputError
from askwhy.knowledge.base import LoadedBase, Paths, loaded_base
from askwhy.knowledge.results import to_json
from askwhy.locales import Offer
from askwhy.model.limits import Limits
from askwhy.model.translation import speaking
from askwhy.server import bodies, page
from askwhy.server.decision_log import DecisionLog
from askwhy.server.guard import Guard, body_of
from askwhy.server.openapi import description
from askwhy.server.refusals import refusal
from askwhy.server.scheduler import Budget, Lanes
from askwhy.server.service import JSON, Fixed, Reply, Service

SECONDS = 3.0
_SMALL_BODY = 8192
_LONGEST_PREFERENCES = 400
_HEADERS = [(b"x-content-type-options", b"nosniff"), (b"cache-control", b"no-store")]

Work = Callable[[Any, Fixed, Budget], Reply]
Handler = Callable[[Scope, Receive], Awaitable[Reply]]
FixInputs = Callable[[Request], Fixed | Awaitable[Fixed]]


def create_app(
    kb: KnowledgeBase | LoadedBase,
    limits: Limits | None = None,
    *,
    hosts: Iterable[str] = (),
    fixed: FixInputs | None = None,
    log: Paths | None = None,
    letter: Paths | None = None,
    language: Paths | None = None,
) -> Starlette:
    """Make an ASGI app that serves a base, to run or to mount under any prefix.

    `limits` hold for each request, and `hosts` are further names that the app goes by on loopback. `fixed` is called
    with each request that has a case or asks for the OpenAPI description, and gives
    inputs that the caller cannot set, such as the signed-in user. It may
    be async, and may raise Starlette's `HTTPException` to refuse the request. The record of each decision that
    `/decide` gives is appended to the file `log`. `letter` is the file of an author's own letter for `/notice`.
    A request gets the translation that its Accept-Language header prefers, or else `language`.

    Raises `InputError` if an argument is of the wrong kind, the log cannot be used, or the letter would show private
    data. Raises `LoadError` for a mistake in the letter or in a PO file.
    """
    kb = loaded_base(kb)
    if not isinstance(limits, Limits | None):
        raise InputError("bad-value", "limits must be an askwhy.Limits")
    if fixed is not None and not callable(fixed):
        raise InputError("bad-value", "fixed must be a function from a request to inputs by name")
    limits = limits or Limits()
    limits = limits._replace(seconds=limits.seconds or SECONDS)
    service = Service(kb, recording=log is not None, letter=letter)
    site = _Site(service, limits, [hosts] if isinstance(hosts, str) else hosts, fixed, log, Offer(kb.program, language))
    return Starlette(routes=site.routes(), exception_handlers={HTTPException: site.http_error})


class _Site:
    def __init__(
        self,
        service: Service,
        limits: Limits,
        hosts: Iterable[str],
        fix: FixInputs | None,
        log: Paths | None,
        offer: Offer,
    ) -> None:
        kb = service.kb
        self.offer = offer
        self.fix = fix
        self.fixed_names: set[str] = set()
        self.log = None if log is None else DecisionLog(log, kb)
        self.service = service
        self.limits = limits
        self.guard = Guard(hosts)
        self.lanes = Lanes(limits)
        self.restartable = not (service.policy.calls_host or kb.program.modules)
        self.policy = (b"content-security-policy", page.policy().encode())

    def routes(self) -> list[Route]:
        service = self.service
        files = page.files()
        handlers = [
            ("GET", "/health", _always(Reply('{"status": "ok"}'))),
            ("POST", "/decide", self.working(service.decide, glance=True)),
            ("POST", "/explain", self.working(service.explain)),
            ("POST", "/consult", self.working(service.consult)),
            ("POST", "/consult/why", self.working(service.why)),
            ("POST", "/report", self.working(service.report)),
            ("POST", "/notice", self.working(service.notice, restart=False)),
            ("POST", "/what-would-it-take", self.working(service.what_would_it_take, restart=False)),
            ("GET", "/openapi.json", self.openapi),
            ("GET", "/", self.page),
            *(("GET", path, _always(Reply(*file))) for path, file in files.items()),
        ]
        return [Route(path, _Endpoint(self, handler), methods=[method]) for method, path, handler in handlers]

    def working(self, work: Work, *, glance: bool = False, restart: bool = True) -> Handler:
        async def handler(scope: Scope, receive: Receive) -> Reply:
            fixed = await _fixed_inputs(self.fix, Request(scope)) if self.fix else {}
            self.fixed_names.update(fixed)
            body = await body_of(receive)
            data: list[Any] = []

            def whole(budget: Budget) -> Reply:
                """The body is read once, however often the work starts."""
                if not data:
                    data.append(bodies.read(body))
                return work(data[0], fixed, budget)

            if restart and self.restartable:
                return await self.lanes.in_stages(whole, glance and len(body) <= _SMALL_BODY)
            return await self.lanes.once(whole)

        return handler

    async def page(self, scope: Scope, receive: Receive) -> Reply:
        return Reply(page.html(self.service.kb), "text/html")

    async def openapi(self, scope: Scope, receive: Receive) -> Reply:
        if self.fix:
            # A reader who is not signed in still gets the description, without the names that earlier requests showed.
            with suppress(Exception):
                self.fixed_names.update(await _called(self.fix, Request(scope)))
        return Reply(to_json(description(self.service, scope.get("root_path") or "/", self.fixed_names)))

    def http_error(self, request: Request, error: Exception) -> Response:
        assert isinstance(error, HTTPException)
        if isinstance(error, _Refused):
            _, said = self.refusal(Error("refused", str(error.detail)))
            return Response(said.text, error.status_code, error.headers, JSON)
        allowed = (error.headers or {}).get("Allow")
        code, message = ("wrong-method", f"this route takes {allowed}") if allowed else ("not-found", "no such route")
        status, said = self.refusal(Error(code, message, None, "openapi.json describes the routes."))
        return Response(said.text, status, error.headers, JSON)

    def refusal(self, error: Error) -> tuple[int, Reply]:
        status, said = refusal(error, self.service.policy, self.limits)
        return status, Reply(to_json(said))


class _Endpoint:
    """Plain ASGI, since a `Request` and a `Response` would cost as much as a decision does."""

    def __init__(self, site: _Site, handler: Handler) -> None:
        self.site = site
        self.handler = handler

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        accepted = next((value for name, value in scope["headers"] if name == b"accept-language"), b"")
        language = self.site.offer.choose(accepted[:_LONGEST_PREFERENCES].decode("latin-1"))
        try:
            self.site.guard.check(scope)
            with speaking(language):
                status, reply = 200, await self.handler(scope, receive)
            if reply.records and self.site.log:
                self.site.log.append(reply.records)
        except Error as error:
            status, reply = self.site.refusal(error)
        body = bodies.encoded(reply.text)
        headers = [(b"content-length", b"%d" % len(body)), *_HEADERS]
        if reply.media_type == JSON:
            headers.append((b"content-type", b"application/json"))
        else:
            headers += [(b"content-type", f"{reply.media_type}; charset=utf-8".encode()), self.site.policy]
        if language:
            headers.append((b"content-language", language.tag.encode()))
        if status == 429:
            headers.append((b"retry-after", b"1"))
        await send({"type": "http.response.start", "status": status, "headers": headers})
        await send({"type": "http.response.body", "body": body})


class _Refused(HTTPException):
    """The host's own refusal of a request, as opposed to the router's."""


async def _called(fix: FixInputs, request: Request) -> Fixed:
    inputs = fix(request) if iscoroutinefunction(fix) else await run_in_threadpool(fix, request)
    inputs = await inputs if isawaitable(inputs) else inputs
    if not isinstance(inputs, Mapping):
        raise TypeError(f"it gave a {type(inputs).__name__}, not a mapping from names to inputs")
    return inputs


async def _fixed_inputs(fix: FixInputs, request: Request) -> Fixed:
    try:
        return await _called(fix, request)
    except HTTPException as refused:
        raise _Refused(refused.status_code, refused.detail, refused.headers) from None
    except Exception as error:
        logging.getLogger("askwhy.server").warning("the function that fixes inputs failed", exc_info=True)
        raise Error("host-error", "the server could not fill in its own inputs for this request") from error


def _always(reply: Reply) -> Handler:
    async def handler(scope: Scope, receive: Receive) -> Reply:
        return reply

    return handler
