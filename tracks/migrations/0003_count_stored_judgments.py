"""Count the tallies of a site that had none, one topic at a time. Assessors' lists are no longer rows."""

import hashlib
import struct
from collections import Counter, defaultdict
from typing import Any

from django.db import migrations

POSTPONED = 2**62


def count_everything(apps: Any, schema_editor: Any) -> None:
    def rows(name: str) -> Any:
        return apps.get_model("tracks", name)._base_manager

    models = set(rows("Assessor").filter(kind="model").values_list("pk", flat=True))
    used = {
        topic for name in ("PoolItem", "Judgment") for topic in rows(name).values_list("topic", flat=True).distinct()
    }
    for topic, track in rows("Topic").values_list("pk", "track"):
        if topic not in used:
            continue
        items = rows("PoolItem").filter(topic=topic, extension__ready=True)
        pool = dict(items.values_list("document", "shared"))
        said: dict[str, dict] = defaultdict(dict)
        made: Counter[int] = Counter()
        judgments = rows("Judgment").filter(topic=topic).order_by("number")
        for document, assessor, *what in judgments.values_list("document", "assessor", "grade", "seconds"):
            said[document][assessor] = what
            made[assessor] += 1
        if pool or said:
            unjudged = sum(models.issuperset(said.get(document, ())) for document in pool)
            counts = {"pooled": len(pool), "unjudged": unjudged, "outside": len(said.keys() - pool.keys())}
            rows("TopicTally").create(topic_id=topic, track_id=track, **counts)
            count_work(rows("AssessorTally"), topic, said, made)
            count_votes(rows, topic, said, models)
            count_waiting(list(rows("Assignment").filter(topic=topic)), pool, said)


def count_work(tallies: Any, topic: int, said: dict, made: Counter[int]) -> None:
    current = defaultdict(list)
    for by_assessor in said.values():
        for assessor, what in by_assessor.items():
            current[assessor].append(what)
    for assessor, theirs in current.items():
        times = Counter(round(seconds) for _, seconds in theirs if seconds is not None and seconds <= 600)
        tallies.create(
            assessor_id=assessor,
            topic_id=topic,
            judged=len(theirs),
            superseded=made[assessor] - len(theirs),
            grades=dict(Counter(str(grade) for grade, _ in theirs if grade is not None)),
            seconds=b"".join(struct.pack("<i", times[second]) for second in range(max(times, default=-1) + 1)),
        )


def count_votes(rows: Any, topic: int, said: dict, models: set[int]) -> None:
    settled = dict(rows("Adjudication").filter(topic=topic).order_by("pk").values_list("document", "grade"))
    tallies, disputes = rows("VoteTally"), rows("Dispute")
    counts: Counter[tuple] = Counter()
    disputed = []
    for document, by_assessor in said.items():
        graded = sorted((assessor, grade) for assessor, (grade, _) in by_assessor.items() if grade is not None)
        peoples = [grade for assessor, grade in graded if assessor not in models]
        lowest, highest, grade = min(peoples, default=None), max(peoples, default=None), settled.get(document)
        if len(graded) > 1 or grade is not None:
            counts[" ".join(f"{who} {given}" for who, given in graded), grade is not None, lowest, highest] += 1
        if lowest != highest or grade is not None:
            disputed.append({"document": document, "lowest": lowest, "highest": highest, "adjudicated": grade})
    disputes.bulk_create((disputes.model(topic_id=topic, **fields) for fields in disputed), 2000)
    tallies.bulk_create(
        tallies.model(
            topic_id=topic,
            key=int.from_bytes(hashlib.sha256(f"{votes};{adjudicated}".encode()).digest()[:8], signed=True),
            votes=votes,
            adjudicated=adjudicated,
            lowest=lowest,
            highest=highest,
            documents=documents,
        )
        for (votes, adjudicated, lowest, highest), documents in counts.items()
    )


def count_waiting(assignments: list, pool: dict[str, bool], said: dict) -> None:
    for mine in assignments:
        if mine.ended_at is None:
            seated = {other.assessor_id for other in assignments if other is mine or other.seat == (mine.seat or 0)}
            given = (document for document, shared in pool.items() if shared or not mine.sample_only)
            mine.waiting = sum(seated.isdisjoint(said.get(document, ())) for document in given)
            mine.save(update_fields=["waiting"])


def keep_postponed(apps: Any, schema_editor: Any) -> None:
    later = defaultdict(list)
    items = apps.get_model("tracks", "WaitingItem").objects.filter(position__gte=POSTPONED).order_by("position")
    for assessor, topic, document in items.values_list("assessor", "topic", "document"):
        later[assessor, topic].append(document)
    assignments = apps.get_model("tracks", "Assignment").objects
    for (assessor, topic), documents in later.items():
        assignments.filter(assessor=assessor, topic=topic).update(postponed=documents)


class Migration(migrations.Migration):
    dependencies = [("tracks", "0002_tallies")]

    operations = [migrations.RunPython(count_everything), migrations.RunPython(keep_postponed)]
