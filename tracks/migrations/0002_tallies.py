import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("tracks", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="AssessorTally",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("judged", models.IntegerField()),
                ("superseded", models.IntegerField()),
                (
                    "grades",
                    models.JSONField(help_text='How often each was given. "Cannot be judged" is the rest of `judged`.'),
                ),
                (
                    "seconds",
                    models.BinaryField(help_text="How many took 0, 1, 2... seconds, as little-endian 32-bit integers."),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Dispute",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("document", models.TextField()),
                ("lowest", models.IntegerField(help_text="Of the people's grades.", null=True)),
                ("highest", models.IntegerField(null=True)),
                ("adjudicated", models.IntegerField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="TopicTally",
            fields=[
                (
                    "topic",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="tally",
                        serialize=False,
                        to="tracks.topic",
                    ),
                ),
                ("pooled", models.IntegerField(default=0)),
                ("unjudged", models.IntegerField(default=0, help_text="Pooled documents that no person has judged.")),
                (
                    "outside",
                    models.IntegerField(
                        default=0, help_text="Documents that anyone has judged and that are not pooled."
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="VoteTally",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "key",
                    models.BigIntegerField(
                        help_text="A hash of `votes` and `adjudicated`, since an index takes no long text."
                    ),
                ),
                (
                    "votes",
                    models.TextField(
                        help_text="An assessor's id, their grade, the next assessor's id and so on, with spaces."
                    ),
                ),
                ("adjudicated", models.BooleanField()),
                ("lowest", models.IntegerField(help_text="Of the people's grades.", null=True)),
                ("highest", models.IntegerField(null=True)),
                ("documents", models.IntegerField()),
            ],
        ),
        migrations.RemoveIndex(
            model_name="judgment",
            name="judgments_to_count",
        ),
        migrations.AddField(
            model_name="assignment",
            name="postponed",
            field=models.JSONField(blank=True, default=list, help_text="The documents left for later, in that order."),
        ),
        migrations.AddField(
            model_name="assignment",
            name="upcoming",
            field=models.JSONField(blank=True, default=list),
        ),
        migrations.AddField(
            model_name="assignment",
            name="waiting",
            field=models.IntegerField(default=0),
        ),
        migrations.AddField(
            model_name="poolextension",
            name="ready",
            field=models.BooleanField(default=True),
        ),
        migrations.AddField(
            model_name="topic",
            name="judge_from_revision",
            field=models.PositiveIntegerField(db_default=1),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(condition=models.Q(("waiting__gt", 0)), fields=["assessor", "topic"], name="unfinished"),
        ),
        migrations.AddIndex(
            model_name="judgment",
            index=models.Index(fields=["assessor", "id"], name="judgments_in_order"),
        ),
        migrations.AddIndex(
            model_name="judgment",
            index=models.Index(
                condition=models.Q(("seconds__isnull", False)), fields=["assessor", "id"], name="judgments_timed"
            ),
        ),
        migrations.AddIndex(
            model_name="judgment",
            index=models.Index(
                condition=models.Q(("note__gt", "")), fields=["assessor", "id"], name="judgments_with_notes"
            ),
        ),
        migrations.AddField(
            model_name="assessortally",
            name="assessor",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="tallies",
                to="tracks.assessor",
            ),
        ),
        migrations.AddField(
            model_name="assessortally",
            name="topic",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="assessor_tallies", to="tracks.topic"
            ),
        ),
        migrations.AddField(
            model_name="dispute",
            name="topic",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="disputes", to="tracks.topic"
            ),
        ),
        migrations.AddField(
            model_name="topictally",
            name="track",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="topic_tallies", to="tracks.track"
            ),
        ),
        migrations.AddField(
            model_name="votetally",
            name="topic",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="vote_tallies",
                to="tracks.topic",
            ),
        ),
        migrations.AddConstraint(
            model_name="assessortally",
            constraint=models.UniqueConstraint(fields=("assessor", "topic"), name="one_tally_per_assessor"),
        ),
        migrations.AddConstraint(
            model_name="dispute",
            constraint=models.UniqueConstraint(fields=("topic", "document"), name="pair_disputed_once"),
        ),
        migrations.AddConstraint(
            model_name="votetally",
            constraint=models.UniqueConstraint(fields=("topic", "key"), name="one_tally_per_votes"),
        ),
    ]
