from dataclasses import replace
from typing import Literal

from pydantic import Field

from athena.mind.hooks import hook
from athena.mind.registry import Arguments, Result, Scene, Tool
from athena.safety.rules import Level
from athena.tools import speech
from athena.tools.services.configuring import service_in
from athena.tools.voice import hearing, speaking
from channels_app.models import Attachment
from personas import config
from personas.errors import Conflict
from personas.language import tr
from personas.llm.models import Errand


class VoiceWish(Arguments):
    action: Literal["say", "voices", "choose"] = "say"
    text: str = Field("", max_length=speaking.LONGEST)
    voice: str = Field("", description="choose: yours from now on.")


def _record(scene: Scene, wish: VoiceWish) -> tuple[VoiceWish, Attachment | None]:
    service = service_in(scene, Errand.SPEECH)
    if service is None or wish.action != "say":
        return wish, None
    wish.text = speech.words_to_say(scene, wish.text)
    if not wish.text:
        return wish, None
    speech.check_may_speak(scene, scene.channel)  # before it is paid for
    voice = speaking.voice_of(service, scene.options)
    return wish, speaking.spoken(service, voice, wish.text, persona_id=scene.persona.pk, channel=scene.channel)


def persona_voice(scene: Scene, prepared: tuple[VoiceWish, Attachment | None]) -> Result:
    (wish, recording), service = prepared, service_in(scene, Errand.SPEECH)
    assert service is not None
    if recording:
        return speech.speak(scene, wish.text, file=recording)
    if wish.action == "say":
        return Result(ends_turn=True)
    if wish.action == "voices":
        return Result({"voices": service.voices, "yours": speaking.voice_of(service, scene.options)})
    if scene.options.voice_is_locked:
        raise Conflict(tr("Your operator has chosen your voice."))
    if not scene.speaks_for_all_chats:
        raise Conflict(tr("Your voice is the same in every chat, so only an owner can have you change it."))
    config.store_changes(persona=scene.persona, changes={"voice": speaking.check_voice(service, wish.voice)})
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
            applies=lambda scene: bool(service_in(scene, Errand.SPEECH)) and speech.carries(scene, "voice"),
            refine=lambda scene, wish, call: replace(call, is_only_words=True),
        )
    ]


@hook
def turn_starting(scene: Scene) -> None:
    if scene.channel and not scene.turn.is_delegated and (service := service_in(scene, Errand.TRANSCRIPTION)):
        hearing.transcribe_for(scene, service)
