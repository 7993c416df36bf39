from django.db.models import Max

from tracks.models import Assessor, ModelReport, Track
from tracks.queries.progress import progress_by_assessor


def latest_report(model: Assessor) -> ModelReport | None:
    return model.reports.select_related("qrels__qrels").order_by("pk").last()


def models_with_reports(track: Track) -> list[tuple[Assessor, int, ModelReport | None]]:
    """Each model, the number of its labels, and its latest report."""
    latest = ModelReport.objects.filter(assessor__track=track).values("assessor").annotate(last=Max("pk"))
    found = ModelReport.objects.filter(pk__in=latest.values("last")).select_related("qrels__qrels")
    reports, progress = {report.assessor_id: report for report in found}, progress_by_assessor(track)
    models = track.assessors.filter(kind=Assessor.Kind.MODEL).order_by("name")
    return [(model, progress[model.pk].judged, reports.get(model.pk)) for model in models]
