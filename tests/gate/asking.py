"""Sending a row's request as some role, and noting what came back and whether anything changed."""

import io
import json
import zipfile
from dataclasses import dataclass
from http.cookies import SimpleCookie

from django.apps import apps
from django.db import connection
from django.test import Client
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from tests.cast import upload
from tests.gate.table import API
from tests.gate.world import undone


@dataclass
class Answer:
    status: int
    text: str
    """The headers, the body and the messages left for the next page."""
    headers: dict
    changed: bool
    error: BaseException | None

    @property
    def asks_to_sign_in(self):
        return self.status == 401 or self.headers.get("Location", "").startswith("/accounts/login/?")


class Asker:
    """Pages get the role's session and the API its token. Every request meets the database as it is now."""

    def __init__(self, world):
        self.world, self.client, self.before = world, Client(raise_request_exception=False), _stored()

    def ask(self, role, row):
        self.client.cookies, headers, statements = SimpleCookie(), {}, set()
        if role != "visitor" and row.address.startswith(API):
            headers["Authorization"] = f"Bearer {self.world.tokens[role]}"
        elif role != "visitor":
            self.client.cookies["sessionid"] = self.world.sessions[role]

        def note(execute, statement, *arguments):
            statements.add(statement.split(None, 1)[0].upper())
            return execute(statement, *arguments)

        with undone():
            with connection.execute_wrapper(note):
                response = self.client.generic(row.method, row.address, *encoded(row), headers=headers)
                text = _text(response)
            error = response.exc_info and response.exc_info[1]
            changed = not error and bool(statements & {"INSERT", "UPDATE", "DELETE"}) and _stored() != self.before
        return Answer(response.status_code, text, response.headers, changed, error)


def encoded(row):
    if row.method == "GET":
        return ()
    if row.address.startswith(API) and not any(isinstance(value, bytes) for value in row.body.values()):
        return json.dumps(row.body), "application/json"
    fields = {name: upload(value) if isinstance(value, bytes) else value for name, value in row.body.items()}
    return encode_multipart(BOUNDARY, fields), MULTIPART_CONTENT


def _text(response):
    body = response.getvalue()
    if response.get("Content-Type", "").endswith("zip"):
        with zipfile.ZipFile(io.BytesIO(body)) as archive:
            body = b"\n".join(name.encode() + b"\n" + archive.read(name) for name in archive.namelist())
    messages = [str(message) for message in getattr(response.wsgi_request, "_messages", ())]
    return "\n".join([*response.headers.values(), *messages, body.decode(errors="replace")])


def _stored():
    with connection.cursor() as cursor:
        rows = []
        for model in apps.get_app_config("tracks").get_models(include_auto_created=True):
            cursor.execute(f"SELECT * FROM {model._meta.db_table} ORDER BY {model._meta.pk.column}")
            rows.append(cursor.fetchall())
        return rows
