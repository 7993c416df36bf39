"""Take the census of topics that were stored without one."""

from collections import Counter
from typing import Any

from django.db import migrations


def count_topics(apps: Any, schema_editor: Any) -> None:
    topics, censuses = (apps.get_model("tracks", name)._base_manager for name in ("Topic", "TopicCensus"))
    for track in set(topics.values_list("track", flat=True)):
        extras = list(topics.filter(track=track).values_list("extra", flat=True))
        fields = dict(Counter(name for extra in extras for name in extra))
        censuses.create(track_id=track, version=1, topics=len(extras), fields=fields)


class Migration(migrations.Migration):
    dependencies = [("tracks", "0005_summaries")]
    operations = [migrations.RunPython(count_topics, migrations.RunPython.noop)]
