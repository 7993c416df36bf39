import json
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder

from tracks.models import AuditEntry, Campaign, Track, User


def record(user: User | None, place: Campaign | Track | None, action: str, /, **details: Any) -> None:
    """Add to the audit log, in the action's transaction. Name people in `details` by id, so that they can be erased."""
    AuditEntry.objects.create(
        user=user,
        campaign_id=place.campaign_id if isinstance(place, Track) else getattr(place, "pk", None),
        track=place if isinstance(place, Track) else None,
        action=action,
        details=json.loads(json.dumps(details, cls=DjangoJSONEncoder)),
    )
