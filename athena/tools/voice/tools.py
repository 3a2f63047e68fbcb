from dataclasses import replace
from typing import Literal

from pydantic import Field

from athena.core.language import tr
from athena.llm.models import ServiceKind
from athena.mind.hooks import hook
from athena.mind.registry import Arguments, Result, Scene, Tool
from athena.safety.rules import Level
from athena.tools import speech
from athena.tools.services.catalogue import service_in
from athena.tools.voice import synthesis, transcription
from channels_app.models import Attachment
from channels_app.platforms.description import Ability
from personas import config
from personas.errors import Conflict


class VoiceWish(Arguments):
    action: Literal["say", "voices", "choose"] = "say"
    text: str = Field("", max_length=synthesis.LONGEST)
    voice: str = Field("", description="choose: yours from now on.")


def _record(scene: Scene, wish: VoiceWish) -> tuple[VoiceWish, Attachment | None]:
    service = service_in(scene, ServiceKind.SPEECH)
    if service is None or wish.action != "say":
        return wish, None
    wish.text = speech.words_to_say(scene, wish.text)
    if not wish.text:
        return wish, None
    speech.check_may_speak(scene, scene.channel)  # before it is paid for
    voice = synthesis.voice_of(service, scene.options)
    return wish, synthesis.spoken(service, voice, wish.text, persona_id=scene.persona.pk, channel=scene.channel)


def persona_voice(scene: Scene, prepared: tuple[VoiceWish, Attachment | None]) -> Result:
    (wish, recording), service = prepared, service_in(scene, ServiceKind.SPEECH)
    assert service is not None
    if recording:
        return speech.speak(scene, wish.text, file=recording)
    if wish.action == "say":
        return Result(ends_turn=True)
    if wish.action == "voices":
        return Result({"voices": service.voices, "yours": synthesis.voice_of(service, scene.options)})
    if scene.options.voice_is_locked:
        raise Conflict(tr("Your operator has chosen your voice."))
    if not scene.speaks_for_all_chats:
        raise Conflict(tr("Your voice is the same in every chat, so only an owner can have you change it."))
    config.store_changes(persona=scene.persona, changes={"voice": synthesis.check_voice(service, wish.voice)})
    return Result({"yours_from_the_next_turn": wish.voice})


@hook
def tools() -> list[Tool]:
    return [
        Tool(
            "persona_voice",
            "Say something aloud in this chat, as a voice message; or list the voices, and choose yours.",
            VoiceWish,
            persona_voice,
            level=Level.SAFE,
            is_transactional=True,
            prepare=_record,
            applies=lambda scene: bool(service_in(scene, ServiceKind.SPEECH)) and scene.can(Ability.VOICE),
            refine=lambda scene, wish, call: replace(call, is_only_words=True),
        )
    ]


@hook
def turn_starting(scene: Scene) -> None:
    if scene.channel and not scene.turn.is_delegated and (service := service_in(scene, ServiceKind.TRANSCRIPTION)):
        transcription.transcribe_for(scene, service)
