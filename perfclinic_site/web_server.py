"""Waitress, set up for large uploads and for a proxy."""

import resource
import socket
from contextlib import suppress
from typing import Any, cast
from wsgiref.types import WSGIApplication

from django.conf import settings
from waitress.server import BaseWSGIServer, create_server

from perfclinic_site.buffering import Channel
from perfclinic_site.health import reserve_threads


def web_server(application: WSGIApplication, listener: socket.socket) -> BaseWSGIServer:
    # Each file of an upload is held open, and many systems allow 1024 unless asked. So does select().
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(10_000, hard)), hard))
    created = create_server(
        application,
        sockets=[listener],
        threads=8,
        ident="Perfclinic",
        asyncore_use_poll=True,
        max_request_body_size=settings.LARGEST_UPLOAD + 10**7,  # With room for the files' names.
        **_proxy_options(),
    )
    server = cast(BaseWSGIServer, created)  # As always with one socket.
    server.channel_class = Channel
    reserve_threads(server)
    return server


def _proxy_options() -> dict[str, Any]:
    """Waitress takes the client's address and the scheme from this peer, and drops them from any other."""
    if proxy := settings.TRUSTED_PROXY:
        return {"trusted_proxy": proxy, "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto"}
    return {}
