from django.db.models import QuerySet

from tracks.models import Token
from tracks.prepared import prepared


@prepared
def live_token(digest: str) -> QuerySet[Token]:
    return Token.objects.select_related("user").filter(digest=digest, user__is_active=True)
