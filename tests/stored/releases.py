"""What is stored of each release, in a folder named for it. None of it is ever made again."""

import hashlib
import json
from pathlib import Path

import psycopg

from athena.home import Home
from athena.launch import programs
from tests.support.installation import ROOT

STORED = Path(__file__).parent
RELEASES = sorted(path.parent for path in STORED.glob("*/database.sql.gz"))
SECRET = "the secret of the stored databases"
API_KEY = "a stored key"
MODEL = "http://model.invalid/v1"  # stands in the dump for the scripted model's address

# When a migration renames a table or a column, change its query here.
LASTING = {
    "personas": "SELECT slug FROM personas_persona",
    "channels": "SELECT platform, external_id, kind, privacy FROM channels_app_channel",
    "people": "SELECT name, role FROM channels_app_person",
    "memberships": "SELECT channel_id, identity_id FROM channels_app_membership",
    "messages": "SELECT id, channel_id, external_id, sender_name, text FROM channels_app_message",
    "attachments": "SELECT message_id, md5(content) FROM channels_app_attachment",
    "deliveries": "SELECT message_id, state FROM channels_app_delivery",
    "tombstones": "SELECT digest FROM channels_app_tombstone",
    "tokens": "SELECT name, scope, digest FROM channels_app_token",
    "connections": "SELECT adapter, platform FROM channels_app_connection",
    "memories": "SELECT id, kind, text, origins FROM memory_memory",
    "files": "SELECT text FROM memory_memory WHERE kind = 'file'",
    "sources": "SELECT memory_id, message_id FROM memory_memory_sources",
    "vectors": "SELECT entry_id, md5(embedding::text) FROM memory_vector WHERE embedding IS NOT NULL",
    "turns": "SELECT id, state, seen_messages FROM mind_turn",
    "tool calls": "SELECT turn_id, name, arguments, result FROM mind_toolcall",
    "prompts": "SELECT text FROM mind_prompttext",
    "costs": "SELECT id, prompt_tokens, completion_tokens, cost FROM personas_modelcall",
    "options": "SELECT key, value FROM personas_setting",
    "tasks": "SELECT state, report FROM tools_delegatedtask",
    "pictures": "SELECT md5(content) FROM tools_work",
}


def fingerprints(home):
    """How many rows there are of each, and a digest of them."""
    with psycopg.connect(home.database_url) as database:
        rows = {name: sorted(map(json.dumps, database.execute(sql))) for name, sql in LASTING.items()}
    return {
        name: [len(found), hashlib.sha256("".join(found).encode()).hexdigest()[:16]] for name, found in rows.items()
    }


def migration_digests():
    packages = ("athena", "personas", "memory", "channels_app")
    files = sorted(file for package in packages for file in (ROOT / package).glob("**/migrations/[0-9]*.py"))
    return {file.relative_to(ROOT).as_posix(): hashlib.sha256(file.read_bytes()).hexdigest() for file in files}


def postgres_program(name):
    return programs.install(programs.POSTGRES, Home.from_environment().cache, print) / name
