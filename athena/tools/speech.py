import math
from dataclasses import replace
from typing import Any

from pydantic import Field, field_validator

from athena.core import pictures
from athena.core.language import tr
from athena.llm.markup import has_tool_syntax, split_reasoning
from athena.mind import outgoing
from athena.mind.consent import addresses, questions
from athena.mind.hooks import hook
from athena.mind.life import controls, moods
from athena.mind.models import Stimulus
from athena.mind.registry import SEND_MESSAGE, Arguments, Result, Scene, Tool
from athena.mind.turn.reply_text import spoken
from athena.safety import confirmations
from athena.safety.rules import Level
from athena.safety.verdicts import Call
from athena.tools import references
from athena.tools.files import read_bytes
from channels_app import chats, media
from channels_app.chat_options import options_in
from channels_app.connections.replies import Utterance
from channels_app.keys import MAX_TEXT, parse_key
from channels_app.models import Attachment, Channel
from channels_app.platforms.description import Ability
from personas.errors import Conflict, Invalid


class WithFeeling(Arguments):
    """She reports a feeling in the call that she is making anyway, so it costs no call of its own."""

    valence: float | None = Field(None, description="How this felt, -1 to 1.")
    arousal: float | None = Field(None, description="How stirring, 0 to 1.")

    @field_validator("valence", "arousal", mode="before")
    @classmethod
    def _never_spoil_the_call(cls, value: Any) -> float | None:
        try:
            return number if math.isfinite(number := float(value)) else None
        except (TypeError, ValueError, OverflowError):
            return None


class Speech(WithFeeling):
    text: str = Field(max_length=MAX_TEXT)
    channel: str | None = Field(None, description="Only for another chat: platform:id.")
    quote: str | None = Field(None, description="Only if it is unclear what you answer: a few words of that message.")
    attach: str | None = Field(None, max_length=1000, description="A picture or sound in your workspace.")
    _file: Attachment | None = None

    @field_validator("quote", mode="before")
    @classmethod
    def _accept_yes_or_no(cls, value: Any) -> Any:
        """Words that no message holds quote the one that she is answering."""
        return None if value in (False, "false") else "\n" if value is True else value


def _with_its_file(scene: Scene, speech: Speech) -> Speech:
    path = speech.attach or ""
    speech._file = media.to_send(read_bytes(scene, path, most=pictures.MAX_BYTES + 1), note=path)
    return speech


def send_message(scene: Scene, speech: Speech) -> Result:
    text = words_to_say(scene, speech.text) if speech.text.strip() or not speech.attach else ""
    channel = _destination(scene, speech)
    saying = channel.pk, " ".join(text.casefold().split()), speech.attach or ""
    if saying in scene.said() or not (text or speech.attach):
        return Result(ends_turn=True)
    result = speak(scene, text, channel=channel, quotes=speech.quote, file=speech._file)
    moods.feel(scene, valence=speech.valence, arousal=speech.arousal)
    scene.said().add(saying)
    return result


def speak(
    scene: Scene,
    text: str,
    *,
    channel: Channel | None = None,
    quotes: str | None = None,
    file: Attachment | None = None,
) -> Result:
    """`quotes` is some words of the message to quote."""
    channel = channel or scene.channel
    is_proactive = check_may_speak(scene, channel)
    assert channel is not None
    is_here, options = channel == scene.channel, options_in(scene.persona.pk, channel)
    # Whom she answered is how attention knows that their next line may be for her.
    answered = (is_here and quotes and references.saying(scene, quotes)) or references.answered(scene, channel)
    said = Utterance(
        text=text,
        file=file,
        answers=answered,
        quotes=bool(quotes and answered and not answered.act),
        is_proactive=is_proactive,
        is_an_approach=scene.is_woken_by(*Stimulus.APPROACHES),
        most_bubbles=options.max_bubbles,
        typing_speed=options.typing_speed,
        follows_her_own=any(place == channel.pk for place, *_ in scene.said()),
    )
    held = next((each for each in scene.questions() if each.line and not each.question_id), None)
    try:
        if held is None or not is_here:
            return Result(ends_turn=True, deliveries=outgoing.send(channel, said))
        # In one message with her words, or after her file, so that the line is the last thing before the yes.
        deliveries = outgoing.send(channel, replace(said, most_bubbles=1, quotes=False)) if file else []
        deliveries += outgoing.send(channel, replace(said, text="" if file else text, file=None, last_line=held.line))
    except outgoing.Silenced:
        if not is_here:
            raise
        return Result({"sent": False}, ends_turn=True)  # it began while she was writing
    confirmations.note_question(held, deliveries[-1])
    return Result(ends_turn=True, deliveries=deliveries)


def words_to_say(scene: Scene, written: str) -> str:
    """Empty if it was only a way of saying nothing."""
    text = split_reasoning(written)[0]
    if not text or has_tool_syntax(text):
        raise Invalid(tr("Give the words to say, and nothing else."), field="text")
    words = questions.without_imitations(spoken(text, scene.persona.names, scene.speakers()).words)
    return addresses.without_loading_pictures(words, scene)


def check_may_speak(scene: Scene, channel: Channel | None) -> bool:
    """Returns whether it would be proactive."""
    if channel is None:
        raise Conflict(tr("You are in no chat."))
    is_proactive = not scene.turn.is_prompted or channel != scene.channel
    if is_proactive:
        controls.check_may_write_first(channel)
    return is_proactive


def _idle_arguments(scene: Scene) -> list[str]:
    has_files = scene.can(Ability.IMAGE) or scene.can(Ability.VOICE)
    return ["quote"] * (not scene.can(Ability.QUOTE)) + ["attach"] * (not has_files)


def _is_for_here(scene: Scene, speech: Speech) -> bool:
    """Small models fill in every argument, with a word such as "chat". In a group, a word may mean an aside."""
    here, named = scene.channel, speech.channel
    if not named or here is None:
        return not named
    is_an_aside = here.kind == Channel.Kind.GROUP and named in ("private", "dm", "私聊", *scene.speakers())
    return named == str(here.key) or not (":" in named or is_an_aside)


def _destination(scene: Scene, speech: Speech) -> Channel:
    if not _is_for_here(scene, speech):
        return chats.get_channel(scene.persona, parse_key(speech.channel or "", field="channel"))
    if scene.channel is None:
        raise Invalid(tr("You are in no chat, so say which one."), field="channel")
    return scene.channel


def _refine(scene: Scene, speech: Speech, call: Call) -> Call:
    return (
        replace(call, is_speech_here=True)
        if _is_for_here(scene, speech)
        else replace(call, minimum_level=Level.CONFIRM)
    )


def _describe(scene: Scene, speech: Speech) -> str:
    deed = tr("send {} to the chat {}", questions.shown(speech.text), questions.shown(speech.channel))
    return tr("{}, with the file {}", deed, questions.shown(speech.attach)) if speech.attach else deed


@hook
def tools() -> list[Tool]:
    return [
        Tool(
            SEND_MESSAGE,
            "Say something in this chat.",
            Speech,
            send_message,
            level=Level.SAFE,
            is_transactional=True,
            prepare=_with_its_file,
            needs_preparing=lambda speech: bool(speech.attach),
            idle_arguments=_idle_arguments,
            refine=_refine,
            describe=_describe,
        )
    ]
