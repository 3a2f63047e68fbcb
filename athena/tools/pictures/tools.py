"""`send_sticker` and `persona_media`."""

from dataclasses import replace
from typing import Any, Literal

from pydantic import AliasChoices, Field

from athena.core.language import localised, tr
from athena.core.phrases import phrase
from athena.core.table_cache import cached
from athena.core.text import clip
from athena.llm.models import ServiceKind
from athena.mind.hooks import Section, hook
from athena.mind.registry import Arguments, Result, Scene, Tool
from athena.mind.traces.provenance import Seen
from athena.safety.rules import Level
from athena.safety.verdicts import Call
from athena.tools import jobs, speech
from athena.tools.models import Appearance, Sticker, Work
from athena.tools.pictures import appearance, gallery, stickers
from athena.tools.services.catalogue import service_in
from channels_app.models import Attachment
from channels_app.platforms.description import Ability
from personas.errors import Conflict

MOST_LISTED, STICKERS_NAMED = 10, 100
_STICKERS = """\
# [[Your stickers]]
{% for description in extras.stickers %}
- {{ description | clip(30) }}
{% endfor %}"""
_LOOKS = "{% if extras.appearance %}\n# [[How you look]]\n{{ extras.appearance | one_line }}\n{% endif %}"
_ENDED = (
    "[[The picture or video {{ cue.data.id }} that you asked for has ended: {{ cue.data.state | tr }}.]]"
    "{% if cue.text %} [[It was to show {{ cue.text | clip(100) | quoted }}.]]{% endif %}"
    "{% if cue.data.state == 'done' %} [[Nobody has seen it until you send it with persona_media.]]"
    "{% elif cue.data.state == 'unknown' %} [[Do not ask for it again.]]{% endif %}"
)


class StickerWish(Arguments):
    meaning: str = Field(
        min_length=1,
        max_length=300,
        validation_alias=AliasChoices("meaning", "description", "query", "text"),
        description="What it should express. Use the words of the one that you want.",
    )


class MediaWish(Arguments):
    action: Literal["image", "video", "status", "send", "set_appearance"]
    prompt: str = Field("", description="What to make; or, for set_appearance, how you look from now on.")
    shows_you: bool = False
    id: int | None = Field(None, ge=0, lt=1 << 62)


def _pick(scene: Scene, wish: StickerWish) -> Attachment:
    sticker = stickers.pick(scene.persona, wish.meaning)
    kind = Attachment.Kind.STICKER if scene.can(Ability.STICKER) else Attachment.Kind.IMAGE
    return Attachment(kind=kind, content=sticker.content, media_type=sticker.media_type, note=sticker.description)


def persona_media(scene: Scene, wish: MediaWish) -> Result:
    seen = Seen()
    if wish.action == "set_appearance":
        if scene.options.appearance_is_locked:
            raise Conflict(tr("Your operator has locked your appearance."))
        return Result(
            {
                "version": appearance.revise(
                    scene.persona, description=wish.prompt, author=phrase("herself"), turn=scene.turn
                ).number
            }
        )
    if wish.action in ("image", "video"):
        works = [gallery.order(scene, kind=wish.action, prompt=wish.prompt, shows_her=wish.shows_you)]
    elif wish.id or wish.action == "send":
        works = [jobs.find(Work, scene, wish.id)]
    else:
        works = list(jobs.visible(Work, scene).defer("content")[:MOST_LISTED])
    for work in works:
        seen.add(work.brief, used=len(works) == 1)
    if wish.action == "send":
        sent = speech.speak(scene, "", file=gallery.as_attachment(works[0]))
        works[0].deliveries.add(*sent.deliveries)
        return replace(sent, seen=seen)
    note = {"note": tr("Carry on. You will be told when it ends.")} if any(work.is_open for work in works) else {}
    return Result({"works": list(map(_card, works)), **note}, seen=seen)


def _card(work: Work) -> dict[str, Any]:
    sent = {"sent": list(work.deliveries.values_list("state", flat=True))} if work.state == Work.State.DONE else {}
    error = {"error": tr(work.error)} if work.error else {}
    return {"id": work.pk, "kind": work.kind, "state": work.state, "of": clip(work.brief.text, 40), **sent, **error}


def _refine(scene: Scene, wish: MediaWish, call: Call) -> Call:
    """Her appearance is shown in every chat."""
    is_open_to_her = wish.action == "set_appearance" and not scene.options.appearance_is_locked
    return replace(call, minimum_level=Level.CONFIRM) if is_open_to_her else call


@cached(Sticker)
def _descriptions(persona_id: int) -> list[str]:
    return list(Sticker.objects.filter(persona=persona_id).values_list("description", flat=True)[:STICKERS_NAMED])


@cached(Appearance)
def _looks(persona_id: int) -> str | None:
    return Appearance.objects.filter(persona=persona_id).values_list("description", flat=True).first()


def _takes_stickers(scene: Scene) -> bool:
    """Where a platform has none, one goes as a picture."""
    is_withheld = scene.reach and not scene.reach.abilities["sticker"].is_permitted  # type: ignore[index]
    return scene.can(Ability.STICKER) or (scene.can(Ability.IMAGE) and not is_withheld)


def _can_make(scene: Scene) -> bool:
    is_shown_here = scene.channel is None or scene.can(Ability.IMAGE)
    return is_shown_here and any(service_in(scene, kind) for kind in (ServiceKind.IMAGE, ServiceKind.VIDEO))


def _media_tool(scene: Scene) -> Tool:
    tool = Tool(
        "persona_media",
        "Have a picture or video made, which takes a while; see how yours stand; or send one to this chat.",
        MediaWish,
        persona_media,
        level=Level.SAFE,
        is_transactional=True,
        applies=_can_make,
        refine=_refine,
    )
    idle: list[str] = [kind for kind in (ServiceKind.IMAGE, ServiceKind.VIDEO) if not service_in(scene, kind)]
    idle += ["set_appearance"] * scene.options.appearance_is_locked
    schema = tool.definition(scene)["function"]["parameters"]
    actions = {"type": "string", "enum": [each for each in schema["properties"]["action"]["enum"] if each not in idle]}
    return replace(tool, schema=schema | {"properties": schema["properties"] | {"action": actions}})


@hook
def tools(scene: Scene) -> list[Tool]:
    sticker = Tool(
        "send_sticker",
        "Send the one of your stickers that is nearest to a meaning.",
        StickerWish,
        lambda scene, picked: speech.speak(scene, "", file=picked),
        level=Level.SAFE,
        is_transactional=True,
        prepare=_pick,
        applies=lambda scene: _takes_stickers(scene) and bool(_descriptions(scene.persona.pk)),
        refine=lambda scene, wish, call: replace(call, is_only_words=True),
    )
    return [sticker, _media_tool(scene)]


@hook
def enrich_world(scene: Scene) -> dict[str, Any]:
    looks = _looks(scene.persona.pk)
    return {"stickers": _descriptions(scene.persona.pk) if _takes_stickers(scene) else [], "appearance": looks}


@hook
def prompt_sections() -> list[Section]:
    return [
        Section("appearance", localised(_LOOKS), "system", tokens=2200),
        Section("stickers", localised(_STICKERS), "system", tokens=1200, for_tool="send_sticker"),
    ]


@hook
def stimulus_kinds() -> dict[str, str]:
    return {Work.KIND: localised(_ENDED)}
