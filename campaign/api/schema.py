"""The OpenAPI schema. It is the same for everyone, and names routes but no data."""

from functools import cache
from typing import Any

from django.urls import path
from django.utils import translation
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.utils import extend_schema
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

REFUSAL = {
    "type": "object",
    "required": ["detail"],
    "properties": {
        "detail": {"type": "string", "description": "What is wrong, and what to do."},
        "fields": {"type": "object", "description": "The messages for each field that is at fault."},
        "problems": {"type": "array", "items": {"$ref": "#/components/schemas/Problem"}},
    },
}
PAGING = [
    {"name": "page", "in": "query", "schema": {"type": "integer", "minimum": 1}},
    {"name": "page_size", "in": "query", "schema": {"type": "integer", "minimum": 1, "maximum": 1000, "default": 100}},
]


def add_conventions(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    """What holds for every route: the shape of a refusal, the parameters of a list, and a heading by resource."""
    result["components"]["schemas"]["Refusal"] = REFUSAL
    refusal = {
        "description": "Refused: 400 bad input, 401 no valid token, 403 not permitted now, 404 absent or not yours "
        "to see, 409 a clash with the state of things, 429 too many attempts.",
        "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Refusal"}}},
    }
    for address, operations in result["paths"].items():
        parts = [part for part in address.split("/")[3:] if part and not part.startswith("{")]
        for operation in operations.values():
            operation["tags"] = [parts[1] if parts[0] == "tracks" and len(parts) > 1 else parts[0]]
            answer = operation["responses"].get("200", {}).get("content", {}).get("application/json", {})
            if answer.get("schema", {}).get("$ref", "").endswith("Page"):
                parameters = operation.setdefault("parameters", [])
                parameters += [one for one in PAGING if one["name"] not in {known["name"] for known in parameters}]
            operation["responses"]["4XX"] = refusal
    return result


@cache
def schema() -> dict[str, Any]:
    with translation.override("en"):
        made: dict[str, Any] = SchemaGenerator().get_schema(public=True)
    return made


class Schema(APIView):
    authentication_classes = []
    permission_classes = [AllowAny]

    @extend_schema(exclude=True)
    def get(self, request: Request) -> Response:
        return Response(schema())


urlpatterns = [path("schema/", Schema.as_view(), name="schema")]
