"""The shapes that many routes answer in: a refusal, a problem, a job, a page of rows."""

from collections.abc import Mapping
from typing import Any

from django.http import Http404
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


def received(request: Request, shape: type[serializers.Serializer], *, partial: bool = False) -> dict[str, Any]:
    """The request's body, checked for shape. Whether it makes sense is for the action to say."""
    serializer = shape(data=request.data, partial=partial)
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)


def received_exactly(request: Request, shape: type[serializers.Serializer], *, partial: bool = False) -> dict[str, Any]:
    """For a step that cannot be undone, where a mistyped field would silently give way to its default."""
    body, known = received(request, shape, partial=partial), shape().fields
    if unknown := set(request.data) - set(known):
        message = _("This request has no field “%(name)s”. Its fields are: %(fields)s.")
        raise Refused(message % {"name": ascii(min(unknown)[:60])[1:-1], "fields": ", ".join(known)})
    return body


def asked(request: Request, shape: type[serializers.Serializer]) -> dict[str, Any]:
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
