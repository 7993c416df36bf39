import django.core.validators
import django.db.models.deletion
import django.db.models.functions.datetime
import django.utils.timezone
import tracks.models.fields
import tracks.models.tracks
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
    ]

    operations = [
        migrations.CreateModel(
            name='User',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('last_login', models.DateTimeField(blank=True, null=True, verbose_name='last login')),
                ('email', models.EmailField(max_length=254, unique=True, verbose_name='email address')),
                ('password', models.CharField(default='!', max_length=128, verbose_name='password')),
                ('name', models.CharField(blank=True, max_length=200, verbose_name='name')),
                ('language', models.CharField(blank=True, max_length=10, verbose_name='language')),
                ('is_active', models.BooleanField(default=True, help_text='False once erased.')),
                ('is_operator', models.BooleanField(default=False, help_text='Runs the site. This opens no campaign.')),
                ('may_organise', models.BooleanField(default=False, help_text='May create campaigns.')),
                ('verified', models.BooleanField(default=False, help_text='Mail reached the person, or the operator gave the address.')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Campaign',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('slug', models.SlugField(help_text='Used in addresses. It cannot be changed.', unique=True, verbose_name='short name')),
                ('title', models.CharField(max_length=200, verbose_name='title')),
                ('description', models.TextField(blank=True, verbose_name='description')),
                ('agreement', models.TextField(blank=True, verbose_name='agreement')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name='QrelsSet',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.SlugField()),
                ('primary', models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name='Task',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('slug', models.SlugField(verbose_name='short name')),
                ('title', models.CharField(max_length=200, verbose_name='title')),
                ('allowance', models.PositiveIntegerField(default=3, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(100000)], verbose_name='runs for each team')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='Topic',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(help_text="The campaign's own id for the topic.", max_length=255)),
                ('title', models.TextField(blank=True)),
                ('description', models.TextField(blank=True)),
                ('narrative', models.TextField(blank=True)),
                ('extra', models.JSONField(blank=True, default=dict)),
                ('revision', models.PositiveIntegerField(default=1, help_text='Rises with each change of wording.')),
                ('dropped', models.BooleanField(default=False, help_text='Left out of later pools and qrels.')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='Worker',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=300, unique=True)),
                ('processes', models.PositiveIntegerField()),
                ('seen_at', models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name='Assessor',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=100, verbose_name='name')),
                ('kind', models.CharField(choices=[('person', 'Person'), ('import', 'Imported'), ('model', 'Model')], default='person', max_length=10, verbose_name='kind')),
                ('on_duty', models.BooleanField(default=True)),
                ('organiser', models.BooleanField(default=False, help_text='An organiser who took topics that nobody had.')),
                ('user', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='assessing', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Adjudicator',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('assessor', models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, related_name='adjudicator', to='tracks.assessor')),
            ],
        ),
        migrations.CreateModel(
            name='Collection',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=200, verbose_name='name')),
                ('version', models.PositiveIntegerField(default=0, help_text='Rises with each import that changes something.')),
                ('first_version', models.PositiveIntegerField(default=0, help_text='Batches before this one have been replaced.')),
                ('size', models.PositiveBigIntegerField(default=0)),
                ('texts', models.PositiveBigIntegerField(default=0, help_text='How many of the documents have their text here.')),
                ('ids', tracks.models.fields.StoredFileField(blank=True, max_length=64)),
                ('complete', models.BooleanField(default=False, verbose_name='the collection is complete: reject runs with other ids')),
                ('url_pattern', models.CharField(blank=True, max_length=500, verbose_name='address of a document')),
                ('campaign', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='collections', to='tracks.campaign')),
            ],
        ),
        migrations.CreateModel(
            name='Job',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(max_length=50)),
                ('arguments', models.JSONField(default=dict)),
                ('queue', models.CharField(blank=True, choices=[('prompt', 'Prompt'), ('bulk', 'Bulk')], help_text='Blank if a command does it itself.', max_length=10)),
                ('state', models.CharField(choices=[('queued', 'Waiting'), ('running', 'Running'), ('done', 'Done'), ('failed', 'Failed')], default='queued', max_length=10)),
                ('attempt', models.PositiveIntegerField(default=0)),
                ('last_attempt', models.PositiveIntegerField(help_text='The attempt after which it fails for good.')),
                ('postponed', models.PositiveIntegerField(default=0, help_text='How often it has waited for a service to return.')),
                ('worker', models.CharField(blank=True, help_text='The process that made the latest attempt.', max_length=300)),
                ('lease_until', models.DateTimeField(help_text='Null while running: it only waits for its children.', null=True)),
                ('created_at', models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
                ('queued_at', models.DateTimeField(db_default=django.db.models.functions.datetime.Now(), help_text='When it was made, or last retried by hand.')),
                ('republished_at', models.DateTimeField(null=True)),
                ('finished_at', models.DateTimeField(null=True)),
                ('progress', models.FloatField(default=0, help_text='From 0 to 1.')),
                ('result', models.JSONField(default=dict)),
                ('problems', models.JSONField(default=list, help_text='Why it failed, or warnings from work that succeeded.')),
                ('fault', models.CharField(blank=True, choices=[('job_failed', 'Broke down'), ('job_out_of_time', 'Out of time'), ('job_out_of_memory', 'Out of memory')], help_text='Set while it awaits a retry.', max_length=20)),
                ('parent', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='children', to='tracks.job')),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='DocumentBatch',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('version', models.PositiveIntegerField(null=True)),
                ('collection', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='batches', to='tracks.collection')),
                ('job', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='tracks.job')),
            ],
        ),
        migrations.CreateModel(
            name='JudgmentImport',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('file_name', models.CharField(max_length=255)),
                ('assessor', models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, related_name='+', to='tracks.assessor')),
            ],
        ),
        migrations.CreateModel(
            name='Publication',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField()),
                ('audience', models.CharField(choices=[('organisers', 'Organisers only'), ('teams', 'Each team sees its own scores'), ('participants', 'All participants'), ('public', 'Everyone')], default='organisers', max_length=20)),
                ('taken_down', models.BooleanField(default=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('created_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='QrelsVersion',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField()),
                ('file', tracks.models.fields.StoredFileField(max_length=64)),
                ('size', models.PositiveBigIntegerField()),
                ('topic_count', models.PositiveIntegerField()),
                ('grades', models.JSONField(help_text='The scale that its grades are on.')),
                ('highest_grade', models.IntegerField(help_text='The highest grade that it holds.')),
                ('relevant_from', models.IntegerField(help_text="Set where merging has already applied a threshold. Otherwise the track's holds.", null=True)),
                ('origin', models.JSONField(default=dict, help_text='The file that was imported, or the rule and the assessors.')),
                ('judgments', tracks.models.fields.StoredFileField(blank=True, max_length=64)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('created_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('qrels', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='versions', to='tracks.qrelsset')),
            ],
        ),
        migrations.AddField(
            model_name='qrelsset',
            name='current',
            field=models.OneToOneField(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='current_of', to='tracks.qrelsversion'),
        ),
        migrations.CreateModel(
            name='ModelReport',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('findings', models.JSONField()),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('assessor', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='reports', to='tracks.assessor')),
                ('qrels', models.ForeignKey(help_text="Null for the people's judgments.", null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='tracks.qrelsversion')),
            ],
        ),
        migrations.CreateModel(
            name='Run',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('received_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('state', models.CharField(choices=[('checking', 'Being checked'), ('accepted', 'Accepted'), ('rejected', 'Rejected'), ('failed', 'Check failed'), ('withdrawn', 'Withdrawn')], default='checking', max_length=10)),
                ('name', models.CharField(max_length=100, verbose_name='name')),
                ('description', models.TextField(blank=True, verbose_name='description')),
                ('type', models.CharField(blank=True, max_length=50, verbose_name='type')),
                ('priority', models.PositiveIntegerField(default=1, help_text='1 is judged first.', verbose_name='judging priority')),
                ('answers', models.JSONField(blank=True, default=dict)),
                ('late', models.BooleanField(default=False, help_text='It came after the results were out.')),
                ('baseline', models.BooleanField(default=False)),
                ('metered', models.BooleanField(default=False, help_text="It draws on a leaderboard's allowance, even if withdrawn.")),
                ('key', models.CharField(blank=True, help_text='Made by the client, so that a repeat is recognised.', max_length=64)),
                ('withdrawn_at', models.DateTimeField(blank=True, null=True)),
                ('encoding', models.CharField(blank=True, max_length=40, verbose_name='encoding')),
                ('problems', models.JSONField(blank=True, default=list)),
                ('copy', tracks.models.fields.StoredFileField(blank=True, max_length=64)),
                ('lines', models.PositiveBigIntegerField(default=0)),
                ('topic_count', models.PositiveIntegerField(default=0)),
                ('replaces', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='replacements', to='tracks.run')),
                ('submitted_by', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('task', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='runs', to='tracks.task')),
            ],
        ),
        migrations.CreateModel(
            name='PublishedRun',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('alias', models.CharField(max_length=30)),
                ('publication', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='runs', to='tracks.publication')),
                ('run', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='published', to='tracks.run')),
            ],
        ),
        migrations.CreateModel(
            name='PoolExtension',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('method', models.CharField(choices=[('depth', 'Depth'), ('budget', 'Fixed budget'), ('stratified', 'Stratified sample'), ('adaptive', 'Adaptive'), ('manual', 'Added by hand'), ('past', 'Judged elsewhere')], max_length=20)),
                ('settings', models.JSONField(default=dict)),
                ('pairs', tracks.models.fields.StoredFileField(blank=True, max_length=64)),
                ('topic_count', models.PositiveIntegerField(default=0)),
                ('added', models.PositiveIntegerField(default=0)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('created_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('runs', models.ManyToManyField(help_text='The runs that fed it.', related_name='pool_extensions', to='tracks.run')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='RunFile',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=255)),
                ('size', models.PositiveBigIntegerField()),
                ('sha256', models.CharField(max_length=64)),
                ('upload', models.CharField(blank=True, help_text='Where the bytes wait for the verdict.', max_length=32)),
                ('stored', tracks.models.fields.StoredFileField(blank=True, max_length=64)),
                ('run', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='files', to='tracks.run')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='Score',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('settings', models.CharField(help_text="The hash of the settings and the scorer's revision.", max_length=64)),
                ('means', models.JSONField()),
                ('by_topic', tracks.models.fields.StoredFileField(max_length=64)),
                ('warnings', models.JSONField(default=list)),
                ('qrels', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='scores', to='tracks.qrelsversion')),
                ('run', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='scores', to='tracks.run')),
            ],
        ),
        migrations.CreateModel(
            name='Team',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=100, verbose_name='team name')),
                ('affiliation', models.CharField(blank=True, max_length=200, verbose_name='affiliation')),
                ('signed_agreement', models.TextField(blank=True, help_text="The campaign's agreement as the team signed it.")),
                ('signed_at', models.DateTimeField(blank=True, null=True)),
                ('campaign', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='teams', to='tracks.campaign')),
                ('signed_by', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.AddField(
            model_name='run',
            name='team',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='runs', to='tracks.team'),
        ),
        migrations.CreateModel(
            name='Membership',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('campaign', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='memberships', to='tracks.campaign')),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='memberships', to=settings.AUTH_USER_MODEL)),
                ('team', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='memberships', to='tracks.team')),
            ],
        ),
        migrations.CreateModel(
            name='Token',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=100, verbose_name='name')),
                ('digest', models.CharField(max_length=64, unique=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='tokens', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='PoolItem',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('document', models.TextField()),
                ('best_rank', models.PositiveIntegerField(default=1)),
                ('lot', models.PositiveIntegerField(default=0, help_text='Its place in the seeded shuffle: 31 bits.')),
                ('shared', models.BooleanField(default=False, help_text='In the sample that measures agreement.')),
                ('extension', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='items', to='tracks.poolextension')),
                ('topic', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='pool', to='tracks.topic')),
            ],
        ),
        migrations.CreateModel(
            name='Judgment',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('document', models.TextField()),
                ('grade', models.IntegerField(help_text='Null is "cannot be judged".', null=True)),
                ('note', models.TextField(blank=True, default='')),
                ('seconds', models.FloatField(blank=True, help_text='How long the document was in view, if known.', null=True)),
                ('topic_revision', models.PositiveIntegerField()),
                ('collection_version', models.PositiveIntegerField()),
                ('key', models.CharField(help_text='Made by the client, so that a repeat is recognised.', max_length=64)),
                ('number', models.PositiveIntegerField(default=1, help_text='One more than that of the judgment it supersedes.')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('assessor', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='judgments', to='tracks.assessor')),
                ('supersedes', models.OneToOneField(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='successor', to='tracks.judgment')),
                ('topic', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='judgments', to='tracks.topic')),
            ],
        ),
        migrations.CreateModel(
            name='Assignment',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('seat', models.PositiveIntegerField(blank=True, null=True)),
                ('sample_only', models.BooleanField(default=False)),
                ('taken', models.BooleanField(default=False, help_text='By judging it, when it was free.')),
                ('order', models.CharField(choices=[('shuffle', 'Seeded shuffle'), ('id', 'By document id'), ('likely', 'Likely relevant first')], default='shuffle', max_length=10)),
                ('ended_at', models.DateTimeField(blank=True, null=True)),
                ('assessor', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='assignments', to='tracks.assessor')),
                ('topic', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='assignments', to='tracks.topic')),
            ],
        ),
        migrations.CreateModel(
            name='Adjudication',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('document', models.TextField()),
                ('grade', models.IntegerField(help_text='Null takes back the one before.', null=True)),
                ('topic_revision', models.PositiveIntegerField()),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('created_by', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('topic', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='adjudications', to='tracks.topic')),
            ],
        ),
        migrations.CreateModel(
            name='AdaptivePlan',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('rankings', models.BinaryField(help_text='An `evaluation.pooling.AdaptiveTopic`.')),
                ('to_come', models.PositiveIntegerField()),
                ('extension', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='plans', to='tracks.poolextension')),
                ('topic', models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, related_name='adaptive_plan', to='tracks.topic')),
            ],
        ),
        migrations.CreateModel(
            name='Track',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('slug', models.SlugField(help_text='Used in addresses. It cannot be changed.', unique=True, verbose_name='short name')),
                ('title', models.CharField(max_length=200, verbose_name='title')),
                ('kind', models.CharField(default='ranked', max_length=20, verbose_name='kind')),
                ('description', models.TextField(blank=True, verbose_name='description')),
                ('guidelines', models.TextField(blank=True, verbose_name='guidelines for assessors')),
                ('listed', models.BooleanField(default=False, verbose_name="show the track's description and dates to everyone")),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('topics_released_at', models.DateTimeField(blank=True, null=True, verbose_name='topics released')),
                ('opens_at', models.DateTimeField(blank=True, null=True, verbose_name='opens for runs')),
                ('deadline', models.DateTimeField(blank=True, null=True, verbose_name='deadline')),
                ('registration_open', models.BooleanField(default=False, verbose_name='teams may register without approval')),
                ('grades', models.JSONField(default=tracks.models.tracks.default_grades, verbose_name='grades')),
                ('relevant_from', models.IntegerField(default=1, verbose_name='lowest relevant grade')),
                ('measures', models.JSONField(default=list, verbose_name='measures')),
                ('pool_depth', models.PositiveIntegerField(default=10, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(100000)], verbose_name='pool depth')),
                ('assessors_per_pair', models.PositiveIntegerField(default=1, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(100)], verbose_name='assessors for each document')),
                ('merge_rule', models.CharField(blank=True, max_length=20, verbose_name='when assessors disagree')),
                ('anonymous', models.BooleanField(default=False, verbose_name='publish teams under aliases')),
                ('leaderboard', models.BooleanField(default=False, verbose_name='score each run on arrival, as a leaderboard')),
                ('allowance_days', models.PositiveIntegerField(default=30, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(3650)], verbose_name='days that an allowance lasts')),
                ('reopened_at', models.DateTimeField(blank=True, null=True)),
                ('run_types', models.JSONField(blank=True, default=tracks.models.tracks.default_run_types, verbose_name='types of run')),
                ('questions', models.JSONField(blank=True, default=list, verbose_name='questions')),
                ('max_depth', models.PositiveIntegerField(default=1000, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(1000000000)], verbose_name='most documents for a topic')),
                ('missing_topics_fail', models.BooleanField(default=False, verbose_name='reject a run that leaves out a topic')),
                ('removed_pairs', tracks.models.fields.StoredFileField(blank=True, max_length=64)),
                ('campaign', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='tracks', to='tracks.campaign')),
                ('collection', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='tracks', to='tracks.collection')),
                ('follows', models.ManyToManyField(blank=True, related_name='followed_by', to='tracks.track')),
            ],
        ),
        migrations.AddField(
            model_name='topic',
            name='track',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='topics', to='tracks.track'),
        ),
        migrations.AddField(
            model_name='task',
            name='track',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='tasks', to='tracks.track'),
        ),
        migrations.AddField(
            model_name='run',
            name='track',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='runs', to='tracks.track'),
        ),
        migrations.CreateModel(
            name='ReleasedField',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.TextField()),
                ('track', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='released_fields', to='tracks.track')),
            ],
        ),
        migrations.AddField(
            model_name='qrelsset',
            name='track',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='qrels_sets', to='tracks.track'),
        ),
        migrations.AddField(
            model_name='publication',
            name='track',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='publications', to='tracks.track'),
        ),
        migrations.AddField(
            model_name='poolextension',
            name='track',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='pool_extensions', to='tracks.track'),
        ),
        migrations.CreateModel(
            name='Organiser',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('campaign', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='organisers', to='tracks.campaign')),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='organising', to=settings.AUTH_USER_MODEL)),
                ('track', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='organisers', to='tracks.track')),
            ],
        ),
        migrations.AddField(
            model_name='job',
            name='track',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='jobs', to='tracks.track'),
        ),
        migrations.CreateModel(
            name='Invitation',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('digest', models.CharField(max_length=64, unique=True)),
                ('purpose', models.CharField(choices=[('first_account', 'First account'), ('sign_in', 'Sign-in'), ('reset', 'New password'), ('verify', 'Confirming an address'), ('campaigns', 'Creating campaigns'), ('organiser', 'Organiser'), ('team', 'Team member'), ('assessor', 'Assessor')], max_length=20)),
                ('email', models.EmailField(blank=True, help_text='Whom it is meant for. It binds nobody.', max_length=254, verbose_name='email address')),
                ('mailed_digest', models.CharField(blank=True, db_index=True, max_length=64)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('expires_at', models.DateTimeField()),
                ('used_at', models.DateTimeField(blank=True, null=True)),
                ('assessor', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='invitations', to='tracks.assessor')),
                ('campaign', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='invitations', to='tracks.campaign')),
                ('created_by', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('used_by', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('user', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='links', to=settings.AUTH_USER_MODEL)),
                ('team', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='invitations', to='tracks.team')),
                ('track', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='invitations', to='tracks.track')),
            ],
        ),
        migrations.CreateModel(
            name='Import',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('topics', 'Topics'), ('documents', 'Documents'), ('qrels', 'Qrels'), ('judgments', 'Judgments')], max_length=10)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('name', models.CharField(help_text="The file's name, or the collection's in ir_datasets.", max_length=255)),
                ('sha256', models.CharField(blank=True, max_length=64)),
                ('upload', models.CharField(blank=True, help_text='Where the bytes wait, until they are not needed.', max_length=32)),
                ('options', models.JSONField(default=dict)),
                ('preview', models.BooleanField(default=False, help_text='The latest job only reads.')),
                ('summary', models.JSONField(default=dict, help_text='What the latest job read.')),
                ('applied', models.BooleanField(default=False)),
                ('discarded', models.BooleanField(default=False)),
                ('created_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('job', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='tracks.job')),
                ('track', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='imports', to='tracks.track')),
            ],
            options={
                'ordering': ['-id'],
            },
        ),
        migrations.CreateModel(
            name='Entry',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('state', models.CharField(choices=[('pending', 'Waiting for approval'), ('approved', 'Approved'), ('declined', 'Declined')], default='pending', max_length=10)),
                ('extended_deadline', models.DateTimeField(blank=True, null=True, verbose_name='extended deadline')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('team', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='entries', to='tracks.team')),
                ('track', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='entries', to='tracks.track')),
            ],
        ),
        migrations.CreateModel(
            name='AuditEntry',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('action', models.CharField(max_length=50)),
                ('details', models.JSONField(default=dict)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('campaign', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='audit', to='tracks.campaign')),
                ('track', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='audit', to='tracks.track')),
            ],
        ),
        migrations.AddField(
            model_name='assessor',
            name='track',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='assessors', to='tracks.track'),
        ),
        migrations.CreateModel(
            name='WaitingItem',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('document', models.TextField()),
                ('position', models.BigIntegerField()),
                ('assessor', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='waiting', to='tracks.assessor')),
                ('topic', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='waiting', to='tracks.topic')),
            ],
        ),
        migrations.CreateModel(
            name='Document',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.TextField(help_text="The collection's own id for the document.")),
                ('title', models.TextField(blank=True)),
                ('text', models.TextField(blank=True)),
                ('url', models.TextField(blank=True)),
                ('html', models.BooleanField(default=False)),
                ('batch', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='documents', to='tracks.documentbatch')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('batch', 'name'), name='document_once_per_batch')],
            },
        ),
        migrations.AddConstraint(
            model_name='documentbatch',
            constraint=models.UniqueConstraint(fields=('collection', 'version'), name='one_batch_per_version'),
        ),
        migrations.AddConstraint(
            model_name='qrelsversion',
            constraint=models.UniqueConstraint(fields=('qrels', 'number'), name='qrels_version_once'),
        ),
        migrations.AddConstraint(
            model_name='publishedrun',
            constraint=models.UniqueConstraint(fields=('publication', 'run'), name='run_published_once'),
        ),
        migrations.AddConstraint(
            model_name='score',
            constraint=models.UniqueConstraint(fields=('qrels', 'settings', 'run'), name='run_scored_once'),
        ),
        migrations.AddConstraint(
            model_name='team',
            constraint=models.UniqueConstraint(fields=('campaign', 'name'), name='team_name_once_per_campaign'),
        ),
        migrations.AddConstraint(
            model_name='membership',
            constraint=models.UniqueConstraint(fields=('user', 'campaign'), name='one_team_per_campaign'),
        ),
        migrations.AddConstraint(
            model_name='poolitem',
            constraint=models.UniqueConstraint(fields=('topic', 'document'), name='pair_pooled_once'),
        ),
        migrations.AddConstraint(
            model_name='judgment',
            constraint=models.UniqueConstraint(fields=('assessor', 'key'), name='judgment_key_once'),
        ),
        migrations.AddConstraint(
            model_name='judgment',
            constraint=models.UniqueConstraint(fields=('topic', 'assessor', 'document', 'number'), name='judgments_in_one_line'),
        ),
        migrations.AddConstraint(
            model_name='judgment',
            constraint=models.CheckConstraint(condition=models.Q(models.Q(('number', 1), ('supersedes', None)), models.Q(('number__gt', 1), ('supersedes__isnull', False)), _connector='OR'), name='later_judgment_supersedes'),
        ),
        migrations.AddConstraint(
            model_name='assignment',
            constraint=models.UniqueConstraint(fields=('assessor', 'topic'), name='topic_assigned_once'),
        ),
        migrations.AddConstraint(
            model_name='assignment',
            constraint=models.UniqueConstraint(condition=models.Q(('ended_at', None)), fields=('topic', 'seat'), name='one_to_a_seat'),
        ),
        migrations.AddIndex(
            model_name='adjudication',
            index=models.Index(fields=['topic', 'document'], name='adjudication_of_pair'),
        ),
        migrations.AddConstraint(
            model_name='topic',
            constraint=models.UniqueConstraint(fields=('track', 'name'), name='topic_once_per_track'),
        ),
        migrations.AddConstraint(
            model_name='task',
            constraint=models.UniqueConstraint(fields=('track', 'slug'), name='task_slug_once_per_track'),
        ),
        migrations.AddConstraint(
            model_name='run',
            constraint=models.CheckConstraint(condition=models.Q(('copy', ''), ('state', 'accepted'), _negated=True), name='accepted_run_has_its_copy'),
        ),
        migrations.AddConstraint(
            model_name='run',
            constraint=models.UniqueConstraint(condition=models.Q(('key', ''), _negated=True), fields=('track', 'team', 'key'), name='run_key_once'),
        ),
        migrations.AddConstraint(
            model_name='run',
            constraint=models.UniqueConstraint(condition=models.Q(('state', 'accepted')), fields=('track', 'team', 'name'), name='run_name_once_per_team'),
        ),
        migrations.AddConstraint(
            model_name='releasedfield',
            constraint=models.UniqueConstraint(fields=('track', 'name'), name='field_released_once'),
        ),
        migrations.AddConstraint(
            model_name='qrelsset',
            constraint=models.UniqueConstraint(fields=('track', 'name'), name='qrels_name_once_per_track'),
        ),
        migrations.AddConstraint(
            model_name='qrelsset',
            constraint=models.UniqueConstraint(condition=models.Q(('primary', True)), fields=('track',), name='one_primary_qrels'),
        ),
        migrations.AddConstraint(
            model_name='publication',
            constraint=models.UniqueConstraint(fields=('track', 'number'), name='publication_number_once'),
        ),
        migrations.AddConstraint(
            model_name='organiser',
            constraint=models.UniqueConstraint(fields=('user', 'track'), name='organiser_once_per_track'),
        ),
        migrations.AddConstraint(
            model_name='organiser',
            constraint=models.UniqueConstraint(condition=models.Q(('track', None)), fields=('user', 'campaign'), name='organiser_once_per_campaign'),
        ),
        migrations.AddIndex(
            model_name='job',
            index=models.Index(fields=['state'], name='job_state'),
        ),
        migrations.AddConstraint(
            model_name='entry',
            constraint=models.UniqueConstraint(fields=('track', 'team'), name='team_enters_track_once'),
        ),
        migrations.AddConstraint(
            model_name='assessor',
            constraint=models.UniqueConstraint(fields=('track', 'user'), name='one_assessor_per_user'),
        ),
        migrations.AddConstraint(
            model_name='assessor',
            constraint=models.UniqueConstraint(fields=('track', 'name'), name='assessor_name_once_per_track'),
        ),
        migrations.AddIndex(
            model_name='waitingitem',
            index=models.Index(fields=['assessor', 'topic', 'position', 'document'], name='waiting_in_order'),
        ),
        migrations.AddConstraint(
            model_name='waitingitem',
            constraint=models.UniqueConstraint(fields=('topic', 'assessor', 'document'), name='pair_waits_once'),
        ),
    ]
