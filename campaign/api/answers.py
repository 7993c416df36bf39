"""The shapes that many routes answer in: a refusal, a problem, a job, a page of rows."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from django.http import Http404, QueryDict
from django.utils.translation import gettext as _
from drf_spectacular.utils import inline_serializer
from rest_framework import exceptions, serializers, status
from rest_framework.pagination import PageNumberPagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import exception_handler

from campaign.problems import describe
from evaluation.problems import InputError, Problem
from tracks.models import Job
from tracks.problems import translated
from tracks.refusals import Refused

Shape = type[serializers.Serializer]


class Several(serializers.ListField):
    """A list, of which one item may stand alone."""

    def to_internal_value(self, data: Any) -> Any:
        return super().to_internal_value(data if isinstance(data, list) else [data])


class AsGiven(serializers.Serializer):
    """Its values are JSON already, so it only picks its fields."""

    def to_representation(self, instance: dict[str, Any]) -> dict[str, Any]:
        return {name: instance[name] for name in self._declared_fields if name in instance}


class ProblemSerializer(serializers.Serializer):
    severity = serializers.ChoiceField(["error", "warning"])
    code = serializers.CharField()
    message = serializers.CharField()
    file = serializers.CharField(allow_blank=True)
    line = serializers.IntegerField(allow_null=True, help_text="The first line with this fault.")
    lines = serializers.ListField(child=serializers.IntegerField())
    count = serializers.IntegerField()

    def to_representation(self, instance: Problem | Mapping[str, Any]) -> dict[str, Any]:
        problem = instance if isinstance(instance, Problem) else Problem.from_json(instance)
        line = problem.lines[0] if problem.lines else None
        return super().to_representation({**problem.as_json(), "message": translated(problem), "line": line})


class StartedSerializer(serializers.Serializer):
    job = serializers.IntegerField()


class Pages(PageNumberPagination):
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 1000


def received(request: Request, shape: Shape, *, partial: bool = False, shown: Sequence[Shape] = ()) -> dict[str, Any]:
    """The request's body, checked for shape. Whether it makes sense is for the action to say."""
    serializer = shape(data=request.data, partial=partial)
    serializer.is_valid(raise_exception=True)
    refuse_unknown_fields(request, serializer, shown)
    return dict(serializer.validated_data)


def refuse_unknown_fields(request: Request, serializer: serializers.Serializer, shown: Sequence[Shape] = ()) -> None:
    """A mistyped field must not give way to its default. Call it once the body is valid.

    `shown` are the shapes in which the caller got the thing that they send back. Its other fields are passed over,
    unless they are all that a change consists of.
    """
    body: Any = request.data
    fields = serializer.fields
    if isinstance(body, QueryDict):
        # A form spells what is nested as `answers.KEY` or `tasks[0]slug`.
        body = {re.split(r"[.\[]", name)[0]: None for name in body if name != "csrfmiddlewaretoken"}
    _refuse_unknown(body, serializer, shown)
    if request.method == "PATCH" and body and all(name not in fields or fields[name].read_only for name in body):
        raise Refused(_("The field “%(name)s” cannot be changed.") % {"name": min(body)}, min(body))


def _refuse_unknown(body: Mapping[str, Any], serializer: serializers.Serializer, shown: Sequence[Shape] = ()) -> None:
    fields = serializer.fields
    for name, value in body.items():
        if name not in fields:
            if not any(name in shape._declared_fields for shape in shown):
                known = ", ".join(name for name, field in fields.items() if not field.read_only)
                message = _("This request has no field “%(name)s”. Its fields are: %(fields)s.")
                raise Refused(message % {"name": ascii(name[:60])[1:-1], "fields": known})
        elif value and isinstance(each := getattr(fields[name], "child", None), serializers.Serializer):
            for row in value:
                _refuse_unknown(row, each)


def asked(request: Request, shape: Shape) -> dict[str, Any]:
    """The query string, checked for shape."""
    serializer = shape(data=request.query_params)
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)


def started(job: Job) -> Response:
    return Response({"job": job.pk}, status.HTTP_202_ACCEPTED)


def page_of(request: Request, rows: Any, shape: type[serializers.BaseSerializer], **context: Any) -> Response:
    pages = Pages()
    page: list[Any] | None = pages.paginate_queryset(rows, request)
    return pages.get_paginated_response(shape(page, many=True, context=context).data)


def page_schema(shape: type[serializers.BaseSerializer]) -> serializers.Serializer:
    """What `page_of` answers, for `extend_schema`. Call it once for each shape."""
    link = {"allow_null": True}
    fields = {
        "count": serializers.IntegerField(),
        "next": serializers.URLField(**link),  # type: ignore[arg-type]
        "previous": serializers.URLField(**link),  # type: ignore[arg-type]
        "results": shape(many=True),
    }
    return inline_serializer(shape.__name__.removesuffix("Serializer") + "Page", fields)  # type: ignore[arg-type]


def answer_refusal(error: Exception, context: dict[str, Any]) -> Response | None:
    """Every refusal has `detail`. One about fields adds `fields`, and one about a file adds `problems`."""
    if isinstance(error, Refused):
        fields = {"fields": {error.field: [str(error)]}} if error.field else {}
        return Response({"detail": str(error), **fields}, error.status)
    if isinstance(error, InputError):
        detail = " ".join(describe(problem) for problem in error.problems if problem.severity == "error")
        return Response({"detail": detail, "problems": ProblemSerializer(error.problems, many=True).data}, 400)
    if isinstance(error, exceptions.ValidationError) and isinstance(error.detail, dict):
        detail = " ".join(f"{field}: {_first(messages)}" for field, messages in error.detail.items())
        return Response({"detail": detail, "fields": error.detail}, 400)
    return exception_handler(exceptions.NotFound() if isinstance(error, Http404) else error, context)


def _first(detail: Any) -> str:
    if isinstance(detail, dict | list):
        return _first(next(filter(None, detail.values() if isinstance(detail, dict) else detail), ""))
    return str(detail)
