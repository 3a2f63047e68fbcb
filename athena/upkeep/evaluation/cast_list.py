"""Who plays the scenes, and on which model. It is read from the real tables, and put into the scratch ones."""

from dataclasses import dataclass
from typing import Any

from django.utils import timezone

from athena.core import storage
from athena.llm import routing
from athena.llm.models import Endpoint, Route, Task
from athena.mind import plugins, switches
from athena.mind.prompt.overrides import read_overrides
from athena.upkeep import persona_files
from athena.upkeep.evaluation import scratch
from athena.upkeep.preparation import BUNDLED
from personas import services
from personas.config import options_for, stored_values
from personas.errors import NotFound
from personas.formats import folder
from personas.formats.folder import Folder
from personas.models import Persona, StoredOption

UNDERSTUDIES = {"en": "marit", "zh": "qiaoqiao"}  # for the scenes that are not in her language
AFTERNOON = 15


@dataclass(frozen=True)
class Cast:
    persona: Persona
    files: Folder
    whole_prompt: str | None
    settings: list[tuple[str, int | None, Any]]
    endpoints: dict[str, int]  # by task


def read(persona: Persona, endpoint_name: str | None) -> Cast:
    """A fallback is left out, or another model's answers would be scored."""
    endpoints = {task: route.endpoint_id for task in Task.values if (route := routing.route_for(task, persona.pk))}
    if endpoint_name:
        endpoint = Endpoint.objects.filter(name=endpoint_name).first()
        if endpoint is None:
            raise NotFound(f"There is no model endpoint {endpoint_name!r}.")
        endpoints |= dict.fromkeys((Task.REPLY, Task.CONSOLIDATION), endpoint.pk)
    whole_prompt = read_overrides(options_for(persona.pk)).whole
    return Cast(persona, services.as_folder(persona), whole_prompt, stored_values(persona.pk), endpoints)


def put_on_stage(cast: Cast, language: str) -> Persona:
    """In empty scratch tables. Whoever plays has her id, so that the calls count against her budget."""
    is_herself = cast.persona.language == language
    files = cast.files if is_herself else folder.read(BUNDLED / UNDERSTUDIES[language])
    scratch.set_next_id(Persona, cast.persona.pk)
    persona = persona_files.create_from(
        files, slug=cast.persona.slug, author="Athena", reason="Evaluation", name=cast.persona.name
    )
    values = {(key, owner): value for key, owner, value in cast.settings if is_herself or not key.startswith("prompt_")}
    fixed = {"burst_seconds": 0, "turns_per_minute": 0, "time_zone": _zone(), "shell_enabled": False}
    fixed |= {"fidelity_pass": False, "group_privacy": "members"}
    if is_herself and cast.whole_prompt is not None:
        fixed["prompt_file"] = "prompt.md"
        (storage.folder() / "prompt.md").write_text(cast.whole_prompt, encoding="utf-8")
    values |= {(key, persona.pk): value for key, value in fixed.items()}
    StoredOption.objects.bulk_create(
        StoredOption(key=key, persona_id=owner, value=it) for (key, owner), it in values.items()
    )
    Route.objects.bulk_create(Route(task=task, endpoint_id=pk) for task, pk in cast.endpoints.items())
    for plugin in plugins.installed():
        if not plugin.name.startswith(plugins.BUILT_IN):  # what it does could reach beyond the scratch tables
            switches.flip(f"plugin:{plugin.name}", persona=None, channel=None, is_on=False)
    return persona


def _zone() -> str:
    """One where it is afternoon, so that "tomorrow at nine" means the same at whatever hour the benchmark runs."""
    ahead = (AFTERNOON - timezone.now().hour + 11) % 24 - 11
    return f"Etc/GMT{-ahead:+d}"
