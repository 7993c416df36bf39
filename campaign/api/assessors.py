from collections.abc import Iterable
from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from campaign.api.answers import page_of, page_schema, received
from campaign.links import link_address
from tracks.access.judging import visible_assessor, visible_assignment, visible_assignments
from tracks.access.standing import Standing, as_organiser, in_track
from tracks.actions import assignments
from tracks.actions.assessors import add_assessor, change_assessor, own_assessor
from tracks.actions.invitations import invite_assessor
from tracks.actions.judging_again import judge_again
from tracks.models import Assessor, Assignment, Track
from tracks.queries.assessors import competing_teams, interest_warnings
from tracks.queries.progress import progress_by_assessor, with_progress
from tracks.queries.votes import picked_assessors


class NewAssessorSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=100, required=False)
    kind = serializers.ChoiceField(Assessor.Kind.values, default=Assessor.Kind.PERSON.value)
    myself = serializers.BooleanField(default=False, help_text="Add the organiser who asks. No name is needed.")


class AssessorChangeSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=100, required=False)
    on_duty = serializers.BooleanField(required=False)


class AssessorSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    kind = serializers.ChoiceField(Assessor.Kind.values)
    on_duty = serializers.BooleanField()
    organiser = serializers.BooleanField(help_text="An organiser who judges.")
    joined = serializers.SerializerMethodField()
    competing_team = serializers.SerializerMethodField()
    judged = serializers.SerializerMethodField()
    waiting = serializers.SerializerMethodField()

    def get_joined(self, assessor: Assessor) -> bool:
        return assessor.user_id is not None

    def get_competing_team(self, assessor: Assessor) -> str | None:
        team = self.context["teams"].get(assessor.pk)
        return team.name if team else None

    def get_judged(self, assessor: Assessor) -> int:
        return int(self.context["progress"][assessor.pk].judged)

    def get_waiting(self, assessor: Assessor) -> int:
        return int(self.context["progress"][assessor.pk].waiting)


class AssessorLinkSerializer(serializers.Serializer):
    link = serializers.URLField(allow_null=True, help_text="Whoever uses it becomes this assessor. It is shown once.")


class AddedAssessorSerializer(AssessorSerializer, AssessorLinkSerializer):
    pass


class AssignmentSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    assessor = serializers.CharField(source="assessor.name")
    topic = serializers.CharField(source="topic.name")
    order = serializers.ChoiceField(Assignment.Order.values)
    sample_only = serializers.BooleanField()
    judged = serializers.IntegerField()
    waiting = serializers.IntegerField()


class AssignedSerializer(serializers.Serializer):
    assigned = serializers.IntegerField(help_text="How many assignments were made.")
    warnings = serializers.ListField(child=serializers.CharField())


class AmongSerializer(serializers.Serializer):
    assessors = serializers.ListField(
        child=serializers.CharField(), default=list, help_text="Names. By default, every person on duty."
    )


class AssigningSerializer(AmongSerializer):
    assessor = serializers.CharField(required=False, help_text="Give the topics to this one, instead of balancing.")
    topics = serializers.ListField(child=serializers.CharField(), default=list, help_text="By default, all pooled.")
    per_pair = serializers.IntegerField(required=False, min_value=1, max_value=100, help_text="By default the track's.")
    order = serializers.ChoiceField(Assignment.Order.values, default=Assignment.Order.SHUFFLE.value)


class MovingSerializer(AmongSerializer):
    assessor = serializers.CharField(help_text="Who gives the topics up.")
    topics = serializers.ListField(child=serializers.CharField(), default=list, help_text="By default, the unfinished.")
    afresh = serializers.BooleanField(default=False, help_text="Have the whole topic judged again, not only the rest.")


class SharedSampleSerializer(AmongSerializer):
    topic_count = serializers.IntegerField(min_value=1, max_value=1000)
    documents = serializers.IntegerField(min_value=1, max_value=10_000, help_text="From each of those topics.")
    seed = serializers.IntegerField(default=0, min_value=0, max_value=2**31 - 1)


class JudgingAgainSerializer(serializers.Serializer):
    topics = serializers.ListField(child=serializers.CharField(), min_length=1, help_text="Reworded ones.")


class WaitingSerializer(serializers.Serializer):
    waiting = serializers.IntegerField(help_text="The judgments that these topics' assessors now have to make.")


def _context(track: Track) -> dict[str, Any]:
    return {"teams": competing_teams(track), "progress": progress_by_assessor(track)}


def _assigned(who: Standing, made: Iterable[Assignment]) -> Response:
    made = list(made)
    return Response({"assigned": len(made), "warnings": interest_warnings(who.track, made)}, status.HTTP_201_CREATED)


class Assessors(APIView):
    @extend_schema(operation_id="list_assessors", responses=page_schema(AssessorSerializer))
    def get(self, request: Request, track: str) -> Response:
        who = as_organiser(request.user, track)
        return page_of(request, who.track.assessors.order_by("pk"), AssessorSerializer, **_context(who.track))

    @extend_schema(operation_id="add_assessor", request=NewAssessorSerializer, responses={201: AddedAssessorSerializer})
    def post(self, request: Request, track: str) -> Response:
        """Add a person or a model. Topics can be assigned before they join."""
        who = as_organiser(request.user, track)
        body = received(request, NewAssessorSerializer)
        assessor = own_assessor(who) if body["myself"] else add_assessor(who, body.get("name", ""), body["kind"])
        invited = assessor.kind == Assessor.Kind.PERSON and assessor.user_id is None
        link = link_address(invite_assessor(who, assessor)) if invited else None
        shown = AssessorSerializer(assessor, context=_context(who.track)).data
        return Response({**shown, "link": link}, status.HTTP_201_CREATED)


class OneAssessor(APIView):
    @extend_schema(operation_id="change_assessor", request=AssessorChangeSerializer, responses=AssessorSerializer)
    def patch(self, request: Request, track: str, assessor_id: int) -> Response:
        """Rename an assessor, or take them off duty or back. Their judgments stay."""
        who = as_organiser(request.user, track)
        assessor = visible_assessor(who, assessor_id)
        change_assessor(
            who, assessor, **received(request, AssessorChangeSerializer, partial=True, shown=[AssessorSerializer])
        )
        return Response(AssessorSerializer(assessor, context=_context(who.track)).data)


class AssessorLink(APIView):
    @extend_schema(operation_id="renew_assessor_link", request=None, responses={201: AssessorLinkSerializer})
    def post(self, request: Request, track: str, assessor_id: int) -> Response:
        """A new link for an assessor who has not joined yet. The old one stops working."""
        who = as_organiser(request.user, track)
        secret = invite_assessor(who, visible_assessor(who, assessor_id))
        return Response({"link": link_address(secret)}, status.HTTP_201_CREATED)


class Assignments(APIView):
    @extend_schema(operation_id="list_assignments", responses=page_schema(AssignmentSerializer))
    def get(self, request: Request, track: str) -> Response:
        """Your own assignments or, for an organiser, everyone's."""
        rows = visible_assignments(in_track(request.user, track)).select_related("assessor", "topic")
        return page_of(request, with_progress(rows).order_by("topic_id", "pk"), AssignmentSerializer)

    @extend_schema(operation_id="assign_topics", request=AssigningSerializer, responses={201: AssignedSerializer})
    def post(self, request: Request, track: str) -> Response:
        """Give topics to one `assessor`, or spread them by load until each has `per_pair` people."""
        who = as_organiser(request.user, track)
        body = received(request, AssigningSerializer)
        if "assessor" in body:
            (assessor,) = picked_assessors(who.track, [body["assessor"]], "assessor")
            return _assigned(who, assignments.assign_topics(who, assessor, body["topics"], order=body["order"]))
        return _assigned(
            who, assignments.balance_topics(who, picked_assessors(who.track, body.pop("assessors")), **body)
        )


class OneAssignment(APIView):
    @extend_schema(operation_id="unassign_topic", responses={204: None})
    def delete(self, request: Request, track: str, assignment_id: int) -> Response:
        """End an assignment. Its judgments stay, and whoever gets the topic next is asked only the rest."""
        who = as_organiser(request.user, track)
        assignments.unassign_topic(who, visible_assignment(who, assignment_id))
        return Response(status=status.HTTP_204_NO_CONTENT)


class Moves(APIView):
    @extend_schema(operation_id="reassign_topics", request=MovingSerializer, responses={201: AssignedSerializer})
    def post(self, request: Request, track: str) -> Response:
        """Move one assessor's topics to others."""
        who = as_organiser(request.user, track)
        body = received(request, MovingSerializer)
        (leaver,) = picked_assessors(who.track, [body.pop("assessor")], "assessor")
        return _assigned(
            who, assignments.reassign_topics(who, leaver, picked_assessors(who.track, body.pop("assessors")), **body)
        )


class SharedSample(APIView):
    @extend_schema(operation_id="share_sample", request=SharedSampleSerializer, responses={201: AssignedSerializer})
    def post(self, request: Request, track: str) -> Response:
        """Have several people judge the same sample, to measure their agreement."""
        who = as_organiser(request.user, track)
        body = received(request, SharedSampleSerializer)
        return _assigned(
            who, assignments.share_sample(who, assessors=picked_assessors(who.track, body.pop("assessors")), **body)
        )


class JudgingAgain(APIView):
    @extend_schema(operation_id="judge_again", request=JudgingAgainSerializer, responses={201: WaitingSerializer})
    def post(self, request: Request, track: str) -> Response:
        """Put the documents that were judged on an earlier wording of these topics back on their assessors' lists."""
        who = as_organiser(request.user, track)
        waiting = judge_again(who, received(request, JudgingAgainSerializer)["topics"])
        return Response({"waiting": waiting}, status.HTTP_201_CREATED)


urlpatterns = [
    path("tracks/<slug:track>/assessors/", Assessors.as_view(), name="assessors"),
    path("tracks/<slug:track>/assessors/<int:assessor_id>/", OneAssessor.as_view(), name="assessor"),
    path("tracks/<slug:track>/assessors/<int:assessor_id>/link/", AssessorLink.as_view(), name="assessor_link"),
    path("tracks/<slug:track>/assignments/", Assignments.as_view(), name="assignments"),
    path("tracks/<slug:track>/assignments/<int:assignment_id>/", OneAssignment.as_view(), name="assignment"),
    path("tracks/<slug:track>/assignments/again/", JudgingAgain.as_view(), name="judging_again"),
    path("tracks/<slug:track>/assignments/moves/", Moves.as_view(), name="assignment_moves"),
    path("tracks/<slug:track>/assignments/shared/", SharedSample.as_view(), name="shared_sample"),
]
