import logging
import socket

import click

from campaign.cli.site import Refusal, as_service, opened_site

logger = logging.getLogger(__name__)


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="Only the proxy may be able to reach it.")
@click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True)
@click.option("--processes", type=click.IntRange(1), default=2, show_default=True, envvar="RUNPOOL_WEB_PROCESSES")
def command(host: str, port: int, processes: int) -> None:
    """In production: serve the pages and the API, behind a proxy with TLS."""
    as_service()
    with opened_site(None, production=True):
        from django.db import connection

        from campaign import web_server
        from campaign.production.supervisor import Child, supervise
        from tracks.models import User

        try:
            listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
        except OSError as error:
            raise Refusal(f"Cannot listen on {host}, port {port}: {error.strerror}.") from error
        if not User.objects.filter(is_operator=True).exists():
            logger.warning("The site has no operator yet. `runpool first_account` prints the link that makes one.")
        connection.close()
        logger.info("Listening.", extra={"facts": {"host": host, "port": port, "processes": processes}})
        supervise([Child(web_server.serve, listener) for _ in range(processes)])
