"""A knowledge base over HTTP: `create_app(kb)` is an ASGI app with the API and the web consultation."""

from askwhy.model.extras import from_extra

from_extra("starlette", "serve", "the server")

from askwhy.server.app import create_app  # noqa: E402

__all__ = ["create_app"]
