"""Counts of a topic's pool and judgments, so that no page reads a million rows.

They change in the transaction that changes what they count, under the topic's lock: see `tracks.actions.tallies`.
None spans two topics, so assessors of different topics never wait for each other. No qrels are made from them.
"""

from django.db import models


class TopicTally(models.Model):
    """Every topic with a pool or a judgment has one."""

    topic = models.OneToOneField("Topic", models.PROTECT, primary_key=True, related_name="tally")
    track = models.ForeignKey("Track", models.PROTECT, related_name="topic_tallies")
    pooled = models.IntegerField(default=0)
    unjudged = models.IntegerField(default=0, help_text="Pooled documents that no person has judged.")
    outside = models.IntegerField(default=0, help_text="Documents that anyone has judged and that are not pooled.")


class AssessorTally(models.Model):
    """One assessor's current judgments of one topic."""

    LONGEST_SECONDS = 600
    """A document that was in view for longer was left open, and says nothing of pace."""

    assessor = models.ForeignKey("Assessor", models.PROTECT, related_name="tallies", db_index=False)
    topic = models.ForeignKey("Topic", models.PROTECT, related_name="assessor_tallies")
    judged = models.IntegerField()
    superseded = models.IntegerField()
    grades = models.JSONField(help_text='How often each was given. "Cannot be judged" is the rest of `judged`.')
    seconds = models.BinaryField(help_text="How many took 0, 1, 2... seconds, as little-endian 32-bit integers.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["assessor", "topic"], name="one_tally_per_assessor")]


class VoteTally(models.Model):
    """How many of a topic's documents have exactly these grades from these assessors.

    It counts those with two grades or more, and the adjudicated. Any assessors' agreement follows from these rows.
    """

    topic = models.ForeignKey("Topic", models.PROTECT, related_name="vote_tallies", db_index=False)
    key = models.BigIntegerField(help_text="A hash of `votes` and `adjudicated`, since an index takes no long text.")
    votes = models.TextField(help_text="An assessor's id, their grade, the next assessor's id and so on, with spaces.")
    adjudicated = models.BooleanField()
    lowest = models.IntegerField(null=True, help_text="Of the people's grades.")
    highest = models.IntegerField(null=True)
    documents = models.IntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["topic", "key"], name="one_tally_per_votes")]


class Dispute(models.Model):
    """A pair to which people now give different grades, or on which an adjudication stands."""

    topic = models.ForeignKey("Topic", models.PROTECT, related_name="disputes", db_index=False)
    document = models.TextField()
    lowest = models.IntegerField(null=True, help_text="Of the people's grades.")
    highest = models.IntegerField(null=True)
    adjudicated = models.IntegerField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["topic", "document"], name="pair_disputed_once")]
