"""Web addresses that the model did not compose. One that it did could carry her memories to whoever serves it."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace

from athena.core.phrases import phrase
from athena.mind.models import Stimulus, ToolCall, Turn
from athena.mind.registry import Scene
from athena.safety.rules import Level
from athena.safety.verdicts import Call, texts_in
from channels_app.models import Attachment, Message

FETCH = "web_fetch"
_FINDERS = (FETCH, "web_search", "activate_skill")
_LOOKED_AT = 100
_ADDRESS = re.compile(r"https?:[/\\]*[^\s\"<>]+", re.I)
_MOST_IN_A_CALL = 20
# Sentences put punctuation after an address, and Chinese puts no space.
_ITS_END = r"(?=[.,;:!?*_~]*(?:$|[^!-~]|[\"'`<>)\]]))"

_CODE_BLOCK = re.compile(r"(^```[^`\n]*\n.*?\n```$)", re.S | re.M)
_PICTURE = re.compile(r"!+(\[(?:[^\[\]\\]{0,300}\]\(([^\s()]+)\))?)")
_LOADING_TAG = re.compile(
    r"<(?=(?:img|image|video|audio|source|i?frame|embed|object|link|style|script|svg|input)\b"
    r"|[a-z][^<>]{0,2000}\b(?:style|background)\s*=)",
    re.I,
)


def guarded(scene: Scene, call: Call) -> Call:
    """For a tool that may fetch any address among its arguments."""
    found = {each.rstrip(".,;!?") for text in texts_in(call.arguments) for each in _ADDRESS.findall(text)}
    is_fine = len(found) <= _MOST_IN_A_CALL and all(was_given(scene, each) for each in found)
    return call if is_fine else needing_a_yes(call)


def needing_a_yes(call: Call) -> Call:
    level = max(call.minimum_level, Level.CONFIRM)
    return replace(call, minimum_level=level, why_minimum=phrase("the model composed its address"))


def was_given(scene: Scene, url: str) -> bool:
    """Whether a person wrote it, or a search or a page returned it, exactly so. People leave out the scheme."""
    found = re.fullmatch(r"(https?://)([^/]+|.+?)((?<!/)/?)", url, re.I | re.S)
    if found is None:
        return False
    scheme, rest = re.escape(found[1]), found[2]
    slash = found[3] if "/" in rest else "/?"
    exactly = re.compile(rf"(?:(?i:{scheme})|(?<![0-9A-Za-z./@%=_:-])){re.escape(rest)}{slash}{_ITS_END}")
    return any(exactly.search(text) for text in _texts_that_may_hold(scene, rest))


def without_loading_pictures(text: str, scene: Scene | None = None) -> str:
    """A front end that renders Markdown or HTML fetches a picture unasked. One at a composed address becomes a link."""

    def picture(found: re.Match[str]) -> str:
        return found[0] if scene and found[2] and was_given(scene, found[2]) else found[1]

    pieces = _CODE_BLOCK.split(text)
    is_plain = not any(mark in prose for prose in pieces[::2] for mark in ("```", "~~~", "<"))
    return "".join(
        piece if number % 2 and is_plain else _LOADING_TAG.sub("＜", _PICTURE.sub(picture, piece))
        for number, piece in enumerate(pieces)
    )


def _texts_that_may_hold(scene: Scene, rest: str) -> Iterator[str]:
    audience = scene.audience()
    yield from (*scene.persona.files.values(), scene.options.prompt_notes)
    if scene.turn.pk:
        for event in scene.turn.stimuli.exclude(kind__in=Stimulus.OURS):
            yield from texts_in([event.text, {"data": event.data}])
    turns = audience.narrow(Turn.objects.filter(channel=scene.channel))
    calls = ToolCall.objects.filter(turn__in=turns, name__in=_FINDERS, state=ToolCall.State.DONE).exclude(result="")
    for call in calls.order_by("-pk")[:_LOOKED_AT]:
        yield from texts_in(json.loads(call.result))
        if call.name == FETCH:  # it was allowed once, and a long page is read in parts
            yield str(json.loads(call.arguments).get("url", ""))
    written = Message.objects.filter(channel__in=audience.channel_ids, sender__is_bot=False)
    yield from written.filter(text__contains=rest).order_by("-pk").values_list("text", flat=True)[:_LOOKED_AT]
    shared = Attachment.objects.filter(message__in=written, note__contains=rest)  # in a card or a forwarded log
    yield from shared.order_by("-pk").values_list("note", flat=True)[:_LOOKED_AT]
