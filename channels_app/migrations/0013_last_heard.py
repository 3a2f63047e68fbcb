"""Notes, for each channel, the latest message that a person sent."""

from django.db import migrations

LAST_HEARD = """
UPDATE channels_app_channel channel SET last_heard_at = heard.at, last_heard_position = heard.position FROM (
    SELECT channel_id, max(received_at) AS at, max(position) AS position
    FROM channels_app_message JOIN channels_app_identity sender ON sender.id = sender_id
    WHERE position IS NOT NULL AND NOT is_bot GROUP BY channel_id
) heard WHERE channel.id = heard.channel_id
"""


class Migration(migrations.Migration):
    dependencies = [("channels_app", "0012_her_life")]

    operations = [migrations.RunSQL(LAST_HEARD, migrations.RunSQL.noop)]
