from typing import Any

from django.db import migrations


def replace_the_shut_down_model(apps: Any, schema_editor: Any) -> None:
    """Only at OpenAI's own address: another provider may still serve a model of that name."""
    services = apps.get_model("tools", "Service").objects
    services.filter(kind="image", base_url="https://api.openai.com/v1", model="gpt-image-1").update(model="gpt-image-2")


class Migration(migrations.Migration):
    dependencies = [("tools", "0002_moving")]

    operations = [migrations.RunPython(replace_the_shut_down_model, migrations.RunPython.noop)]
