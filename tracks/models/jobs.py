from django.db import models
from django.db.models.functions import Now
from django.utils.translation import gettext_lazy as _

OPEN_STATES = ("queued", "running")


class Job(models.Model):
    """Work for a worker. This row is the truth; a Celery message carries only its id."""

    class State(models.TextChoices):
        QUEUED = "queued", _("Waiting")
        RUNNING = "running", _("Running")
        DONE = "done", _("Done")
        FAILED = "failed", _("Failed")

    class Queue(models.TextChoices):
        PROMPT = "prompt"
        """Somebody is waiting for it: it never stands behind the other queue's work."""
        BULK = "bulk"

    class Fault(models.TextChoices):
        """The server's own failings, after which the same job may yet succeed. Each is its problem's code."""

        BROKE_DOWN = "job_failed", _("Broke down")
        OUT_OF_TIME = "job_out_of_time", _("Out of time")
        OUT_OF_MEMORY = "job_out_of_memory", _("Out of memory")

    kind = models.CharField(max_length=50)
    arguments = models.JSONField(default=dict)
    queue = models.CharField(max_length=10, choices=Queue, blank=True, help_text="Blank if a command does it itself.")
    track = models.ForeignKey("Track", models.PROTECT, null=True, related_name="jobs")
    user = models.ForeignKey("User", models.PROTECT, null=True, related_name="+")
    parent = models.ForeignKey("self", models.PROTECT, null=True, related_name="children")

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    attempt = models.PositiveIntegerField(default=0)
    last_attempt = models.PositiveIntegerField(help_text="The attempt after which it fails for good.")
    postponed = models.PositiveIntegerField(default=0, help_text="How often it has waited for a service to return.")
    worker = models.CharField(max_length=300, blank=True, help_text="The process that made the latest attempt.")
    lease_until = models.DateTimeField(null=True, help_text="Null while running: it only waits for its children.")
    created_at = models.DateTimeField(db_default=Now())
    queued_at = models.DateTimeField(db_default=Now(), help_text="When it was made, or last retried by hand.")
    republished_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    progress = models.FloatField(default=0, help_text="From 0 to 1.")
    result = models.JSONField(default=dict)
    problems = models.JSONField(default=list, help_text="Why it failed, or warnings from work that succeeded.")
    fault = models.CharField(max_length=20, choices=Fault, blank=True, help_text="Set while it awaits a retry.")

    class Meta:
        indexes = [models.Index(fields=["state"], name="job_state")]

    @property
    def is_open(self) -> bool:
        return self.state in OPEN_STATES

    @property
    def can_be_retried(self) -> bool:
        return bool(self.fault)


class Worker(models.Model):
    """A running `runpool worker` or `runpool serve`, which reports in every few seconds."""

    name = models.CharField(max_length=300, unique=True)
    processes = models.PositiveIntegerField()
    seen_at = models.DateTimeField()
