"""Gives members the name that they last went by, and earlier messages the words for what came with them."""

from django.db import migrations

NAMES = """
UPDATE channels_app_membership member SET name = latest.sender_name FROM (
    SELECT DISTINCT ON (channel_id, sender_id) channel_id, sender_id, sender_name FROM channels_app_message
    ORDER BY channel_id, sender_id, time DESC, id DESC
) latest WHERE member.channel_id = latest.channel_id AND member.identity_id = latest.sender_id
"""
CAPTIONS = """
UPDATE channels_app_message SET caption = attached.words FROM (
    SELECT message_id, string_agg('[' || concat_ws(': ', kind, nullif(note, '')) || ']', ' ' ORDER BY id) words
    FROM channels_app_attachment GROUP BY message_id
) attached WHERE id = attached.message_id
"""


class Migration(migrations.Migration):
    dependencies = [("channels_app", "0010_members_of_a_group")]

    operations = [migrations.RunSQL([NAMES, CAPTIONS], migrations.RunSQL.noop)]
