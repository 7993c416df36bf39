import django.db.models.deletion
import tracks.models.fields
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('tracks', '0004_no_waiting_items'),
    ]

    operations = [
        migrations.CreateModel(
            name='MissingTexts',
            fields=[
                ('track', models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, primary_key=True, related_name='+', serialize=False, to='tracks.track')),
                ('basis', models.CharField(help_text='A hash of all else that this depends on.', max_length=64)),
                ('steps', models.JSONField()),
                ('count', models.PositiveIntegerField()),
                ('pairs', models.PositiveIntegerField(help_text="It counts a document once for each topic that pooled it.")),
                ('file', tracks.models.fields.StoredFileField(max_length=64)),
            ],
        ),
        migrations.CreateModel(
            name='TopicCensus',
            fields=[
                ('track', models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, primary_key=True, related_name='+', serialize=False, to='tracks.track')),
                ('version', models.PositiveIntegerField(default=0, help_text='Rises whenever a topic comes, goes or is reworded.')),
                ('topics', models.PositiveIntegerField(default=0)),
                ('fields', models.JSONField(default=dict, help_text='The name of each extra field, and how many topics have it.')),
            ],
        ),
        migrations.AddField(
            model_name='qrelsversion',
            name='changes',
            field=tracks.models.fields.StoredFileField(blank=True, max_length=64),
        ),
        migrations.AddField(
            model_name='qrelsversion',
            name='counts',
            field=tracks.models.fields.StoredFileField(blank=True, max_length=64),
        ),
        migrations.AddField(
            model_name='qrelsversion',
            name='moves',
            field=tracks.models.fields.StoredFileField(blank=True, max_length=64),
        ),
        migrations.AddField(
            model_name='qrelsversion',
            name='replaced',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='tracks.qrelsversion'),
        ),
        migrations.AddIndex(
            model_name='topic',
            index=models.Index(fields=['track', 'id'], name='topics_in_order'),
        ),
        migrations.AddIndex(
            model_name='topic',
            index=models.Index(condition=models.Q(('dropped', True)), fields=['track', 'id'], name='dropped_topics'),
        ),
    ]
