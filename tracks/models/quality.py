from django.db import models
from django.utils import timezone


class Adjudicator(models.Model):
    """An assessor who may settle disagreements, as organisers always may."""

    assessor = models.OneToOneField("Assessor", models.PROTECT, related_name="adjudicator")


class Adjudication(models.Model):
    """A grade that overrules the assessors'. Appended, never changed: a pair's last one stands.

    It is no judgment, because it is made in sight of the others and must not count towards agreement.
    """

    topic = models.ForeignKey("Topic", models.PROTECT, related_name="adjudications", db_index=False)
    document = models.TextField()
    grade = models.IntegerField(null=True, help_text="Null takes back the one before.")
    topic_revision = models.PositiveIntegerField()
    created_by = models.ForeignKey("User", models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["topic", "document"], name="adjudication_of_pair")]


class JudgmentImport(models.Model):
    """An assessor's judgments are being written from a file, in batches. While this row stands, none is frozen."""

    assessor = models.OneToOneField("Assessor", models.PROTECT, related_name="+")
    file_name = models.CharField(max_length=255)


class ModelReport(models.Model):
    """How a model's labels compared with people's, and what they did to the ranking of runs, at one time."""

    assessor = models.ForeignKey("Assessor", models.PROTECT, related_name="reports")
    qrels = models.ForeignKey(
        "QrelsVersion", models.PROTECT, null=True, related_name="+", help_text="Null for the people's judgments."
    )
    findings = models.JSONField()
    created_at = models.DateTimeField(default=timezone.now)
