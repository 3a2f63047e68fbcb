"""`python -m tests.stored.add_release`: live a little in a new installation, and store it under this version."""

import gzip
import json
import os
import shutil
import subprocess
import sys
import tempfile
from importlib.metadata import version

from athena.launch import installation
from tests.stored import releases
from tests.support.scripted_model import ScriptedModel, calls, says


def live(model):
    from athena.llm import local_embedder, routing
    from athena.llm.models import Endpoint
    from athena.upkeep import configuration, persona_files
    from athena.upkeep.models import Operation
    from channels_app import tokens
    from channels_app.models import Token
    from memory.forgetting.service import forget
    from memory.forgetting.targets import Target
    from memory.search import vectors
    from tests.support.chat import Chat
    from tests.support.lived_in import live_a_little

    configuration.configure(None, {"burst_seconds": 0, "turns_per_minute": 0})
    endpoint = Endpoint(name="main", base_url=model.url, model="scripted", is_default=True)
    routing.save_endpoint(endpoint, api_key=releases.API_KEY)
    tokens.issue(Token(name="qq"))
    iris = persona_files.create(slug="iris", files={"soul.md": "I am Iris.\n\nI keep bees.\n"}, author="tests")
    allotment = Chat(iris, "qq:allotment", "group", "cy")
    allotment.post("My pin is 8841.", id="forgotten")
    forget(iris, Target(channel=str(allotment.key), messages=["forgotten"]))
    allotment.post("The spare key is under the blue flowerpot.", id="key")
    allotment.post("明天早上七点浇水。")
    (owner := Chat(iris, "qq:dee", "private", "dee")).give_role("dee", "owner")
    model.will(calls("file_write", {"path": "hives.txt", "content": "Three.\n"}), says("Shall I?"), says("Done."))
    owner.say("Write down how many hives there are.")
    owner.say("yes")
    live_a_little(iris, model)
    Operation.objects.all().delete()  # it would call the model as soon as a server starts
    local_embedder.install(print)
    while vectors.missing(iris.pk).exists():
        vectors.embed_missing(iris.pk)


def store(folder, home, model):
    dump = [releases.postgres_program("pg_dump"), "--no-owner", "--no-privileges", home.database_url]
    sql = subprocess.run(dump, check=True, capture_output=True, text=True).stdout.replace(model.url, releases.MODEL)
    shutil.copytree(home.path / "workspaces", folder / "workspaces")
    (folder / "database.sql.gz").write_bytes(gzip.compress(sql.encode(), mtime=0))
    facts = {"rows": releases.fingerprints(home), "migrations": releases.migration_digests()}
    (folder / "facts.json").write_text(json.dumps(facts, indent=1) + "\n")


def main():
    if (folder := releases.STORED / version("athena")).exists():
        sys.exit(f"{folder.name} is already stored. Raise the version first.")
    for name in [name for name in os.environ if name.startswith(("ATHENA_", "OPENAI_", "DATABASE_URL", "REDIS_URL"))]:
        if name != "ATHENA_CACHE":
            del os.environ[name]
    model = ScriptedModel()
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(ATHENA_HOME=home, ATHENA_SECRET_KEY=releases.SECRET)
        with installation.opened() as servers:
            live(model)
            store(folder, servers.home, model)
    print(f"Commit {folder}")


if __name__ == "__main__":
    main()
