"""Her memory tools: searching, forgetting someone's words at their request, and linking their identities."""

from dataclasses import replace

from django.db import transaction
from django.db.models import QuerySet
from pydantic import Field

from athena.core.language import tr
from athena.core.phrases import phrase
from athena.mind import stimuli
from athena.mind.hooks import hook
from athena.mind.models import Stimulus, ToolCall, Turn
from athena.mind.registry import Arguments, Result, Scene, Tool
from athena.mind.traces import trace_store
from athena.safety.rules import Level
from athena.safety.verdicts import Call
from athena.tools.memory_search import Digging, memory_search
from channels_app import account_links
from channels_app.models import Channel, Message
from memory.forgetting.service import forget_messages
from memory.search.terms import telling_terms
from personas.errors import Invalid

SHARE_OF_WORDS = 0.6


class Forgetting(Arguments):
    query: str = Field("", max_length=2000, description="The key words, as they said them.")
    everything: bool = Field(False, description="All that they ever said.")


def memory_forget(scene: Scene, forgetting: Forgetting) -> Result:
    """This turn has the words in its prompt, so forgetting ends it. She answers from a new turn, which does not."""
    waking = _waking(scene)
    askers = {message.sender.person_id for message in waking if message.sender}
    if len(askers) != 1:
        raise Invalid(tr("It is not clear who is asking. The person must ask you themselves, alone."))
    theirs = Message.objects.filter(sender__person=(asker := askers.pop()))
    doomed = (
        set(theirs.values_list("pk", flat=True))
        if forgetting.everything
        else _matching(scene, theirs, forgetting.query)
    )
    if not doomed:
        raise Invalid(
            tr("None of this person's own messages has those words. You cannot forget what someone else said.")
        )
    # The request goes too, as it often repeats the words.
    doomed |= {
        waking[-1].pk,
        *(each.pk for each in waking if telling_terms(each.text) & telling_terms(forgetting.query)),
    }
    with transaction.atomic():
        forget_messages(scene.persona.pk, doomed)
        if not scene.turn.tool_calls.filter(deliveries__isnull=False).exists():  # whatever else woke her is still owed
            scene.turn.stimuli.exclude(kind=Stimulus.CONFIRMATION).update(turn=None)
        scene.turn.tool_calls.filter(state=ToolCall.State.RUNNING).update(state=ToolCall.State.DONE)
        trace_store.close(scene.turn, Turn.State.DONE)
        stimuli.raise_stimulus(
            scene.persona.pk, Stimulus(channel=scene.channel, kind=Stimulus.FORGOTTEN, person_id=asker)
        )
    return Result(ends_turn=True)


def _refine_forgetting(scene: Scene, forgetting: Forgetting, call: Call) -> Call:
    """Otherwise a page or a stranger's line could talk her into wiping out whoever wakes her next."""
    asks = replace(call, minimum_level=Level.CONFIRM, why_minimum=phrase("it cannot be undone"), is_the_askers_own=True)
    return asks if forgetting.everything and len(scene.askers()) == 1 else call  # with more, the tool refuses


def _describe_forgetting(scene: Scene, forgetting: Forgetting) -> str:
    return tr("forget everything that you have ever said to me, for good") if forgetting.everything else ""


def _waking(scene: Scene) -> list[Message]:
    return list(Message.objects.filter(stimuli__turn=scene.turn).select_related("sender").order_by("position"))


def _matching(scene: Scene, theirs: QuerySet[Message], query: str) -> set[int]:
    """By words, not meaning, since it cannot be undone. Asked in a group, it reveals nothing that is elsewhere."""
    wanted = telling_terms(query)
    if not wanted:
        raise Invalid(tr("Give the key words of what to forget."), field="query")
    said = theirs.filter(channel__in=scene.audience().channel_ids).values_list("pk", Message.WORDING).iterator()
    return {pk for pk, text in said if len(wanted & telling_terms(text)) >= SHARE_OF_WORDS * len(wanted)}


def person_link(scene: Scene, arguments: Arguments) -> Result:
    senders = {message.sender for message in _waking(scene) if message.sender}
    if len(senders) != 1:
        raise Invalid(tr("The person must ask you for this themselves."))
    how = tr(
        "They send exactly this to you in a private chat from their other account, within ten minutes, and show nobody."
    )
    return Result({"code": account_links.new_code(senders.pop()), "how": how})


@hook
def tools() -> list[Tool]:
    return [
        Tool(
            "memory_search",
            "Dig up past talk, or what you know of a person.",
            Digging,
            memory_search,
            level=Level.SAFE,
            categories=frozenset({"memory_read"}),
            is_read_only=True,
        ),
        Tool(
            "memory_forget",
            "Forget the asker's own words for good, if they ask.",
            Forgetting,
            memory_forget,
            level=Level.SAFE,
            applies=lambda scene: scene.channel is not None,
            refine=_refine_forgetting,
            describe=_describe_forgetting,
        ),
        Tool(
            "person_link",
            "Get a code that links this person to their account on another platform.",
            Arguments,
            person_link,
            level=Level.SAFE,
            is_transactional=True,
            applies=lambda scene: scene.channel is not None and scene.channel.kind == Channel.Kind.PRIVATE,
        ),
    ]
