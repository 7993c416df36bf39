"""One module for each stage of a track's life. No foreign key cascades into anything that people made."""

from tracks.models.audit import AuditEntry
from tracks.models.campaigns import Campaign, Organiser
from tracks.models.documents import Collection, Document, DocumentBatch
from tracks.models.imports import Import
from tracks.models.invitations import Invitation
from tracks.models.jobs import Job
from tracks.models.judgments import Assessor, Assignment, Judgment
from tracks.models.pools import AdaptivePlan, PoolExtension, PoolItem
from tracks.models.publications import (
    Publication,
    PublicLeaderboard,
    PublishedQrels,
    PublishedRun,
    PublishedScore,
    PublishedTeam,
)
from tracks.models.qrels import QrelsSet, QrelsVersion
from tracks.models.quality import Adjudication, Adjudicator, JudgmentImport, ModelReport
from tracks.models.runs import Run, RunFile
from tracks.models.scores import Score
from tracks.models.summaries import MissingTexts, TopicCensus
from tracks.models.tallies import AssessorTally, Dispute, TopicTally, VoteTally
from tracks.models.teams import Entry, Membership, Team
from tracks.models.topics import ReleasedField, Topic
from tracks.models.tracks import Task, Track
from tracks.models.users import Token, User

__all__ = [
    "AdaptivePlan",
    "Adjudication",
    "Adjudicator",
    "Assessor",
    "AssessorTally",
    "Assignment",
    "AuditEntry",
    "Campaign",
    "Collection",
    "Dispute",
    "Document",
    "DocumentBatch",
    "Entry",
    "Import",
    "Invitation",
    "Job",
    "Judgment",
    "JudgmentImport",
    "Membership",
    "MissingTexts",
    "ModelReport",
    "Organiser",
    "PoolExtension",
    "PoolItem",
    "PublicLeaderboard",
    "Publication",
    "PublishedQrels",
    "PublishedRun",
    "PublishedScore",
    "PublishedTeam",
    "QrelsSet",
    "QrelsVersion",
    "ReleasedField",
    "Run",
    "RunFile",
    "Score",
    "Task",
    "Team",
    "Token",
    "Topic",
    "TopicCensus",
    "TopicTally",
    "Track",
    "User",
    "VoteTally",
]
