"""The web server, embedded and in production.

waitress takes a request in whole before it gives it a thread, so teams on slow lines hold up nobody.
"""

import gc
import signal
import socket
from typing import Any

import waitress
from celery import current_app
from django.conf import settings
from django.template.loader import get_template
from django.urls import reverse

from campaign.arrival import TimedParser, TimedTask
from campaign.upload_limit import ExplainingChannel

THREADS = 8


class Channel(ExplainingChannel):
    parser_class = TimedParser
    task_class = TimedTask


def create(listener: socket.socket) -> Any:
    """A server whose `run` returns on SIGTERM, once the requests in hand are answered."""
    from campaign.wsgi import application

    proxied = {
        "trusted_proxy": "*",  # Only the proxy can reach the listener.
        "trusted_proxy_count": settings.PROXIES,
        "trusted_proxy_headers": {"x-forwarded-for", "x-forwarded-proto"},
    }
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    server = waitress.create_server(
        application,
        sockets=[listener],
        threads=THREADS,
        ident="",
        max_request_body_size=settings.UPLOAD_BYTES,
        recv_bytes=1 << 20,  # Each read waits its turn for the interpreter, and the default is 8 KiB.
        connection_limit=400,  # Each may hold two files, and a process is commonly allowed 1,024.
        asyncore_use_poll=True,
        channel_timeout=300,  # Longer than proxies keep an idle connection, so that none is closed as they reuse it.
        **proxied if settings.HTTPS else {},
    )
    server.channel_class = Channel
    return server


def serve(listener: socket.socket) -> None:
    """For one of production's processes. It loads what the first requests would otherwise all wait for."""
    server = create(listener)
    reverse("home")
    get_template("layouts/base.html")
    current_app.connection_for_write().transport  # noqa: B018
    gc.freeze()
    server.run()
