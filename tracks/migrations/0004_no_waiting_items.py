from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("tracks", "0003_count_stored_judgments")]

    operations = [migrations.DeleteModel(name="WaitingItem")]
