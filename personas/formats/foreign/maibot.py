"""MaiBot's `config` folder: her personality, and the models that she answers with."""

import json
import tomllib
from collections.abc import Mapping

from athena.core.encoding import decode
from athena.core.phrases import phrase
from athena.core.text import is_mostly_cjk
from personas.errors import InvalidFile
from personas.formats import json_files, native
from personas.formats.folder import MAX_FOLDER_BYTES, UnreadFile
from personas.formats.foreign.converted import Converted, Provider, folder_of, one_line, openai_address
from personas.formats.json_files import Loose

BOT, MODELS = FILES = ("bot_config.toml", "model_config.toml")
# Under [personality]. Each version of MaiBot has some of these.
_WHO = ("personality", "personality_core", "personality_side", "personality_sides", "identity")
_HOW = ("reply_style", "multiple_reply_style")
_TASKS = {"reply": "replyer", "summary": "utils", "consolidation": "utils", "vision": "vlm"}


def convert(files: Mapping[str, UnreadFile]) -> Converted:
    if BOT not in files:
        raise InvalidFile(phrase("holds only models. Give {} with it.", BOT), file=MODELS)
    config = _toml(files[BOT])
    bot, personality = config["bot"], config["personality"]
    who = [line for key in _WHO for line in personality[key].texts()] + config["identity"]["identity_detail"].texts()
    if not ((name := one_line(bot["nickname"].text())) and who):
        raise config.error(phrase("has no `nickname` under [bot], or nothing under [personality]."))
    # MaiBot puts "you" and her name before these, which is why they often begin with "is".
    opening = f"我是{name}。" if is_mostly_cjk(" ".join(who)) else f"I am {name}."
    lines = [f"我{each}" if each.startswith("是") else each for each in who]
    manner = {
        "name": name,
        "aliases": [one_line(each) for each in bot["alias_names"].texts()],
        "style": [line for key in _HOW for line in personality[key].texts()]
        + config["expression"]["expression_style"].texts(),
        "interests": personality["interest"].texts(),
    }
    found = Converted("MaiBot", folder_of("\n\n".join([opening, *lines]) + "\n", manner), name)
    found.place(native.SOUL, {key: personality[key].value for key in _WHO})
    found.place(
        native.MANNER, {key: personality[key].value for key in (*_HOW, "interest")} | {"nickname, alias_names": True}
    )
    found.unused += personality.others(*_WHO, *_HOW, "interest")
    if MODELS in files:
        _add_providers(found, _toml(files[MODELS]))
    found.unused.append(phrase("Platforms, plugins, chats and every other setting"))
    return found


def _toml(file: UnreadFile) -> Loose:
    try:
        read = tomllib.loads(decode(file.read(), file=file.path, limit=MAX_FOLDER_BYTES))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InvalidFile(phrase("is not valid TOML ({}).", error), file=file.path) from None
    return Loose(json_files.load(json.dumps(read, default=str), file=file.path), file.path)  # TOML has dates


def _add_providers(found: Converted, config: Loose) -> None:
    services = {each["name"].text(): each for each in config["api_providers"].items()}
    models = {each["name"].text(): each for each in config["models"].items()}
    for task, theirs in _TASKS.items():
        for name in config["model_task_config"][theirs]["model_list"].texts()[:1]:
            if name not in models or (service := services.get(models[name]["api_provider"].text())) is None:
                raise config.error(phrase("names the model {}, and does not say where it is.", name))
            found.providers[task] = Provider(
                name=name,
                base_url=openai_address(service["base_url"].text()),
                model=models[name]["model_identifier"].text(),
                api_key=service["api_key"].text(),
                extra_body=models[name]["extra_params"].mapping(),
                input_price=models[name]["price_in"].number(0),
                output_price=models[name]["price_out"].number(0),
            )
    found.unused += [name for name in models if name not in {each.name for each in found.providers.values()}]
