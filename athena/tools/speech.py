from dataclasses import replace
from pathlib import PurePath

from pydantic import Field

from athena.mind import controls, moods
from athena.mind.registry import SEND_MESSAGE, Result, Scene, Tool
from athena.safety.rules import Level
from athena.safety.verdicts import Call
from athena.tools.feeling import WithFeeling
from athena.tools.files import read_bytes
from channels_app import chats, pictures
from channels_app.connections import replies
from channels_app.keys import parse_key
from channels_app.models import Attachment, Channel
from channels_app.platforms.description import Ability
from channels_app.serializers import MAX_TEXT
from personas.errors import Conflict, Invalid
from personas.llm.markup import has_tool_syntax, split_reasoning


class Speech(WithFeeling):
    text: str = Field(max_length=MAX_TEXT)
    channel: str | None = Field(None, description="Only to write to another chat, as platform:id.")
    quote: bool | None = Field(None, description="Quote the message that you answer, where that would be unclear.")
    attach: str | None = Field(
        None, max_length=1000, description="A picture or sound in your workspace. One in stickers/ goes as a sticker."
    )


def send_message(scene: Scene, speech: Speech) -> Result:
    text = split_reasoning(speech.text)[0]
    if not (text or speech.attach) or has_tool_syntax(text):
        raise Invalid("Give the words to say, and nothing else.", field="text")
    channel = _destination(scene, speech)
    is_proactive = not scene.turn.is_prompted or channel != scene.channel
    if is_proactive and not controls.may_make_contact(scene.persona.pk):
        raise Conflict("Your operator has paused contact that nobody asked for.")
    moods.feel(scene.turn, valence=speech.valence, arousal=speech.arousal)
    # Whom she answered is how attention knows that their next line may be for her.
    answered = channel.messages.filter(stimuli__turn=scene.turn).order_by("position").last()
    deliveries = replies.queue(
        channel,
        text,
        most_bubbles=scene.options.max_bubbles,
        answers=answered,
        is_proactive=is_proactive,
        quotes=bool(speech.quote),
        file=_file(scene, speech.attach) if speech.attach else None,
    )
    return Result(ends_turn=True, deliveries=deliveries)


def _file(scene: Scene, path: str) -> Attachment:
    content = read_bytes(scene, path, most=pictures.MAX_BYTES + 1)
    return pictures.to_send(path, content, as_sticker=PurePath(path).parts[0] == "stickers")


def _idle_arguments(scene: Scene) -> set[str]:
    works = (
        {ability for ability, standing in scene.reach.abilities.items() if standing.may_queue} if scene.reach else set()
    )
    needs = {"quote": {Ability.QUOTE}, "attach": {Ability.IMAGE, Ability.VOICE, Ability.STICKER}}
    return {argument for argument, any_of in needs.items() if not any_of & works}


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
        idle_arguments=_idle_arguments,
        refine=_refine,
    )
]
