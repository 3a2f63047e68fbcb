from dataclasses import replace

from pydantic import Field

from athena.mind.registry import SEND_MESSAGE, Arguments, Result, Scene, Tool
from athena.safety.rules import Level
from athena.safety.verdicts import Call
from channels_app import chats, outbox
from channels_app.keys import parse_key
from channels_app.models import Channel
from channels_app.serializers import MAX_TEXT
from personas.errors import Invalid
from personas.llm.markup import has_tool_syntax, split_reasoning


class Speech(Arguments):
    text: str = Field(max_length=MAX_TEXT)
    channel: str | None = Field(None, description="Only to write to another chat, as platform:id.")


def send_message(scene: Scene, speech: Speech) -> Result:
    text = split_reasoning(speech.text)[0]
    if not text or has_tool_syntax(text):
        raise Invalid("Give the words to say, and nothing else.", field="text")
    delivery = outbox.send(channel=_destination(scene, speech), text=text)
    return Result(ends_turn=True, delivery=delivery)


def _is_for_here(scene: Scene, speech: Speech) -> bool:
    return not speech.channel or (scene.channel is not None and speech.channel == str(scene.channel.key))


def _destination(scene: Scene, speech: Speech) -> Channel:
    if not _is_for_here(scene, speech):
        return chats.get_channel(scene.persona, parse_key(speech.channel or "", field="channel"))
    if scene.channel is None:
        raise Invalid("You are in no chat, so say which one.", field="channel")
    return scene.channel


def _refine(scene: Scene, speech: Speech, call: Call) -> Call:
    return (
        replace(call, is_speech_here=True)
        if _is_for_here(scene, speech)
        else replace(call, minimum_level=Level.CONFIRM)
    )


TOOLS = [
    Tool(
        SEND_MESSAGE,
        "Say something in this chat.",
        Speech,
        send_message,
        level=Level.SAFE,
        is_transactional=True,
        refine=_refine,
    )
]
