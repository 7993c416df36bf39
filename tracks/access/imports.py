from django.db.models import QuerySet

from tracks.access.standing import Standing
from tracks.models import Import
from tracks.refusals import Hidden


def visible_imports(who: Standing) -> QuerySet[Import]:
    who.require_organiser()
    return who.track.imports.select_related("job")


def visible_import(who: Standing, import_id: int) -> Import:
    if record := visible_imports(who).filter(pk=import_id).first():
        return record
    raise Hidden
