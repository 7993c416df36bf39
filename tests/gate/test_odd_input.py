"""No input gets a server error. The tests start from the table's requests, which work, and so get past the gate."""

import json
import re
from dataclasses import replace
from urllib.parse import parse_qsl, quote, urlencode

import pytest
import schemathesis
from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections
from django.urls import resolve
from hypothesis import HealthCheck, Phase, given, settings

from campaign.api.schema import schema
from tests.gate.asking import Asker
from tests.gate.table import API, table
from tests.gate.world import PHASES, ROLES, undone

pytestmark = pytest.mark.django_db

ODD_TEXTS = ["a\0b", str(10**30), str(2**31), "-1"]
ODD_JSON = ["\ud800", -1, 1e308, [None], {"a": 1}]
EXAMPLES = 8


@pytest.fixture
def requests(world, db):
    """Each with the first role that may send it, on a track where reading results and sending runs both work."""
    phase = replace(PHASES["reopened"], files=True, anonymous=False)
    world.enter(phase)
    rows = [row for row in table(phase, world.ids) if row.roles]
    return [(row, next(role for role in ROLES if role in row.roles)) for row in rows]


def spoilt(row):
    """The request with one number of its address, one parameter or one field of its body made odd."""
    path, _, query = row.address.partition("?")
    for number in re.finditer(r"(?<=/)\d+(?=/)", path):
        yield replace(row, address=f"{path[: number.start()]}{10**30}{path[number.end() :]}?{query}")
    parameters = parse_qsl(query)
    for place, (name, _) in enumerate(parameters):
        for odd in ODD_TEXTS[:2]:
            changed = [*parameters[:place], (name, odd), *parameters[place + 1 :]]
            yield replace(row, address=f"{path}?{urlencode(changed)}")
    as_json = path.startswith(API) and "file" not in row.body
    for name, value in row.body.items():
        for odd in [b"", b"\0\xff"] if name == "file" else ODD_JSON if as_json else ODD_TEXTS:
            yield replace(row, body={**row.body, name: [odd] if isinstance(value, list) else odd})
    if row.method == "GET" and not path.startswith(API):
        names = ("page", "q", "id", "search", "action", "topic", "assessor", "team", "after", "next", "measure", "run")
        for odd in ODD_TEXTS[:2]:
            yield replace(row, address=f"{path}?{'&'.join(f'{name}={quote(odd)}' for name in names)}&{query}")


def test_one_odd_value_in_a_request_that_works(world, requests):
    asker, faults = Asker(world), []
    for row, role in requests:
        for odd in spoilt(row):
            if (answer := asker.ask(role, odd)).status >= 500:
                faults.append(f"{odd} {odd.body!a}: {answer.error!a}")
    assert not faults, "\n".join(faults)


def by_operation(requests):
    working = {}
    for row, role in requests:
        match = resolve(row.address.partition("?")[0])
        working.setdefault((row.method, re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", f"/{match.route}")), (row, role, match))
    return working


def resolved(shape):
    return schema()["components"]["schemas"][shape["$ref"].rpartition("/")[2]] if "$ref" in shape else shape


def extremes(shape):
    """Values of the right type, or nearly, that a database may not take."""
    match resolved(shape):
        case {"type": "boolean"} | {"enum": _} | {"format": "binary"}:
            return []
        case {"format": "date-time"}:
            return ["0001-01-01T00:00:00Z", "9999-12-31T23:59:59-23:00", "9999-12-31T23:59:59Z"]
        case {"type": "integer" | "number"}:
            return [10**30, 2**31, -(2**31) - 1]
        case {"type": "string"}:
            return ["a\0b", "long" * 100]
        case {"type": "array", "items": items}:
            return [[odd] for odd in extremes(items)]
        case {"properties": fields}:
            plain = dict.fromkeys(resolved(shape).get("required", []), 1)
            return [{**plain, name: odd} for name, field in fields.items() for odd in extremes(field)]
        case _:
            return [{"\0": "a"}, {"add_prefix": "\0"}, {"add_prefix": "\ud800"}]


def at_extremes(row, operation):
    for parameter in operation.get("parameters", []):
        for odd in extremes(parameter["schema"])[:2] if parameter["in"] == "query" else []:
            query = urlencode({parameter["name"]: odd}, doseq=True)
            yield replace(row, address=f"{row.address}{'&' if '?' in row.address else '?'}{query}")
    as_form = "file" in row.body
    shapes = operation.get("requestBody", {}).get("content", {})
    if body := shapes.get("multipart/form-data" if as_form else "application/json"):
        for name, field in resolved(body["schema"])["properties"].items():
            for odd in extremes(field):
                yield replace(row, body={**row.body, name: json.dumps(odd) if as_form and type(odd) is dict else odd})


def test_an_extreme_value_for_each_field_of_the_schema(world, requests):
    working, asker, faults = by_operation(requests), Asker(world), []
    for path, operations in schema()["paths"].items():
        for method, operation in operations.items():
            row, role, _ = working[method.upper(), path]
            for odd in at_extremes(row, operation):
                if (answer := asker.ask(role, odd)).status >= 500:
                    faults.append(f"{odd!s:.150} {odd.body!a:.200}: {answer.error!a}")
    assert not faults, "\n".join(faults)


def test_json_that_is_nested_without_end_is_refused(client):
    assert client.post(f"{API}account/sign-in/", "[" * 100_000, "application/json").status_code == 400


@pytest.fixture
def application(requests):
    """As Django's own test client does, keep a request from closing the connection that holds the site."""
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield get_wsgi_application()
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


def test_schemathesis_finds_no_server_error(world, requests, application, caplog):
    working = by_operation(requests)
    faults, answered = {}, set()
    operations = [
        each.ok() for each in schemathesis.openapi.from_wsgi(f"{API}schema/", application).get_all_operations()
    ]
    for operation in operations:
        row, role, match = working[operation.method.upper(), operation.path]
        headers = {"Authorization": f"Bearer {world.tokens[role]}"}

        def send(case, laid_over, row=row, match=match, headers=headers, label=operation.label):
            case.path_parameters = dict(match.kwargs)
            if laid_over:
                case.query = {**dict(parse_qsl(row.address.partition("?")[2])), **(case.query or {})}
                if isinstance(case.body, dict) and "file" not in row.body:
                    case.body = {**case.body, **row.body}
            with undone():
                response = case.call(headers=headers)
            if response.status_code >= 500:
                error = caplog.records[-1].exc_info
                faults.setdefault(label, f"{label} {case.query!a} {case.body!a}: {error and error[1]!a}")
            if response.status_code not in (401, 403, 404):
                answered.add(label)

        cases = operation.as_strategy()
        if operation.query or operation.body:
            cases |= operation.as_strategy(generation_mode=schemathesis.GenerationMode.NEGATIVE)
        fuzz(cases, send, EXAMPLES if operation.query or operation.body else 1)
    assert not faults, "\n".join(faults.values())
    assert len(answered) > 0.9 * len(operations), sorted({operation.label for operation in operations} - answered)


def fuzz(cases, send, examples):
    """Each case goes as it was drawn, and again with the table's values, which name things that exist."""

    @settings(max_examples=examples, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    @given(cases)
    def attempt(case):
        send(case, laid_over=False)
        send(case, laid_over=True)

    attempt()
