"""AstrBot's `data` folder: one of its personas, and the models that it answers with."""

import sqlite3
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from athena.core.encoding import decode
from athena.core.phrases import phrase
from athena.core.text import storable
from personas.errors import Invalid, InvalidFile
from personas.formats import json_files, native
from personas.formats.folder import MAX_FOLDER_BYTES, UnreadFile
from personas.formats.foreign.converted import Converted, Provider, folder_of, one_line, openai_address
from personas.formats.json_files import Loose

CONFIG, DATABASE = "cmd_config.json", "data_v4.db"
JOURNAL = f"{DATABASE}-wal"  # holds the latest changes while AstrBot runs
FILES = (CONFIG, DATABASE, JOURNAL)
_MOST_STEPS = 10_000_000  # of SQLite's, so that no file can keep it busy for ever


def convert(files: Mapping[str, UnreadFile], *, pick: str = "") -> Converted:
    written = decode(files[CONFIG].read(), file=CONFIG, limit=MAX_FOLDER_BYTES) if CONFIG in files else "{}"
    config = Loose(json_files.load(written, file=CONFIG), CONFIG)
    runner, older = config["agent_runner"]["config"], config["provider_settings"]
    personas = {each["name"].text(): each for each in config["persona"].items()} | _stored_personas(files)
    personas = {name: each for name, each in personas.items() if each["prompt"].text()}
    if not personas:
        raise InvalidFile(
            phrase("holds no persona. Give {}, {} and {} together, or the data folder that they are in.", *FILES),
            file=next(iter(files)),
        )
    if pick and pick not in personas:
        raise Invalid(phrase("Must be one of: {}.", ", ".join(personas)), field="pick")
    chosen = runner["persona"]["persona_id"].text() or older["default_personality"].text()
    name = pick or (chosen if chosen in personas else next(iter(personas)))
    her, soul = personas[name], personas[name]["prompt"].text()
    dialogues = [_dialogue(her[key].texts()) for key in ("begin_dialogs", "mood_imitation_dialogs")]
    manner = {"name": one_line(name), "example_dialogues": list(filter(None, dialogues))}
    found = Converted("AstrBot", folder_of(f"{soul}\n", manner), one_line(name), choices=list(personas), picked=name)
    found.place(native.SOUL, {"system_prompt": soul})
    found.place(native.MANNER, {"begin_dialogs": manner["example_dialogues"]})
    _add_providers(found, config)
    found.unused.append(phrase("Platforms, plugins, chats and every other setting"))
    return found


def _stored_personas(files: Mapping[str, UnreadFile]) -> dict[str, Loose]:
    if DATABASE not in files:
        return {}
    with TemporaryDirectory() as folder:  # a copy, since opening a database can write to it
        for name in files.keys() - {CONFIG}:
            Path(folder, name).write_bytes(files[name].read())
        try:
            with closing(sqlite3.connect(Path(folder, DATABASE))) as database:
                database.set_progress_handler(lambda: True, _MOST_STEPS)
                database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_FOLDER_BYTES)
                rows = database.execute(
                    "SELECT persona_id, system_prompt, begin_dialogs FROM personas LIMIT 500"
                ).fetchall()
        except sqlite3.Error as error:
            cause = phrase("cannot be read ({}). If {} stands beside it, give that too.", error, JOURNAL)
            raise InvalidFile(cause, file=DATABASE) from None
    return {
        storable(str(name)): Loose(
            {"prompt": storable(str(prompt or "")), "begin_dialogs": json_files.load(str(talk or "[]"), file=DATABASE)},
            DATABASE,
        )
        for name, prompt, talk in rows
    }


def _dialogue(lines: list[str]) -> str:
    return "\n".join(f"{'{{char}}' if number % 2 else '{{user}}'}: {line}" for number, line in enumerate(lines))


def _add_providers(found: Converted, config: Loose) -> None:
    sources = {each["id"].text(): each.mapping() for each in config["provider_sources"].items()}
    merged = (
        Loose(sources.get(each["provider_source_id"].text(), {}) | each.mapping(), CONFIG, each.path)
        for each in config["provider"].items()
    )
    usable = {
        each["id"].text(): each
        for each in merged
        if each["enable"].flag(True) and each["provider_type"].text() in ("", "chat_completion") and _model_of(each)
    }
    older = config["provider_settings"]
    chosen = config["agent_runner"]["config"]["model"]["provider_id"].text() or older["default_provider_id"].text()
    wanted = {
        "reply": chosen if chosen in usable else next(iter(usable), ""),
        "vision": older["default_image_caption_provider_id"].text() or None,
    }
    for task, name in wanted.items():
        if name is not None and (provider := usable.get(name)):
            key = next(iter(provider["key"].texts()), "")
            if key.startswith("$"):
                found.unused.append(
                    phrase("The key {}, which is in AstrBot's environment. Enter it under Models.", key)
                )
            found.providers[task] = Provider(
                name=name,
                base_url=openai_address(provider["api_base"].text() or "https://api.openai.com/v1"),
                model=_model_of(provider),
                api_key="" if key.startswith("$") else key,
                extra_body=provider["custom_extra_body"].mapping(),
            )
    found.unused += [name for each in config["provider"].items() if (name := each["id"].text()) not in wanted.values()]


def _model_of(provider: Loose) -> str:
    return provider["model"].text() or provider["model_config"]["model"].text()
