"""What a site refuses to start with. Each fault is a sentence that names the setting and says what to do."""

import os
from collections.abc import Iterator
from urllib.parse import urlsplit

from django.conf import settings
from django.core import checks
from django.db import connection

from campaign.migrating import lay_out_new_storage
from tracks import files
from tracks.models import Run
from tracks.outages import StorageAway
from tracks.storage import probe, site_storage

LOOPBACK = ("127.0.0.1", "localhost", "::1")


def reached_from_outside() -> bool:
    return settings.HTTPS or urlsplit(settings.SITE_URL).hostname not in LOOPBACK


def exposure_faults() -> Iterator[str]:
    """For any site that other machines can reach."""
    address = urlsplit(settings.SITE_URL)
    if not (settings.HTTPS and address.hostname) or address.path or address.query or address.username:
        yield "RUNPOOL_URL must be the site's https address, with no path, such as https://runpool.example.org."
    if settings.DEBUG:
        yield "RUNPOOL_DEBUG would show the site's insides to every visitor. Unset it."
    if any(
        message.id == "security.W009"
        for message in checks.run_checks(tags=["security"], include_deployment_checks=True)
    ):
        yield "SECRET_KEY must be 50 or more random characters. `openssl rand -hex 32` makes one."
    mail = urlsplit(os.environ.get("EMAIL_URL", ""))
    if mail.scheme in ("consolemail", "filemail"):
        yield "EMAIL_URL would write invitation and reset links to a log or a file. Name a mail server, or unset it."
    if mail.password and mail.hostname not in LOOPBACK and not (settings.EMAIL_USE_TLS or settings.EMAIL_USE_SSL):
        yield "EMAIL_URL would send its password in the clear. Start it with smtp+tls:// or smtp+ssl://."


def production_faults() -> Iterator[str]:
    """For a site of several processes, which must agree on everything. No service is asked."""
    yield from exposure_faults()
    if not os.environ.get("SECRET_KEY"):
        yield "SECRET_KEY must be set, and the same for every process. `openssl rand -hex 32` makes one."
    if connection.vendor != "postgresql":
        yield "DATABASE_URL must name a PostgreSQL database. For a site on SQLite, use `runpool serve`."
    if urlsplit(settings.REDIS_URL).scheme not in ("redis", "rediss", "redis+socket"):
        yield "REDIS_URL must name a Redis server, as in redis://127.0.0.1:6379/0."
    if not (settings.S3_BUCKET or os.environ.get("RUNPOOL_DATA")):
        yield "RUNPOOL_DATA must name a folder that every process shares, or RUNPOOL_S3_BUCKET a bucket."


def service_faults() -> Iterator[str]:
    with connection.cursor() as cursor:
        cursor.execute("SELECT name FROM pg_settings WHERE name IN ('fsync', 'synchronous_commit') AND setting = 'off'")
        for (name,) in cursor.fetchall():
            yield f"PostgreSQL has {name} off, so a power cut would lose acknowledged runs. Turn it on."
    newest = Run.objects.exclude(copy="").order_by("-pk").values_list("copy", flat=True)[:5]
    try:
        lay_out_new_storage()
        probe()
        if newest and not any(site_storage().exists(files.kept_name(sha256)) for sha256 in newest):
            yield "The storage lacks this site's runs. Check RUNPOOL_DATA and its mount, or RUNPOOL_S3_BUCKET."
    except StorageAway as error:
        yield f"The storage cannot be written: {error}"
