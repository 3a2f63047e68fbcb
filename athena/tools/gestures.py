"""`chat_act`: reacting to a message, poking someone, and withdrawing a message of her own."""

from dataclasses import replace
from typing import Literal

from pydantic import Field

from athena.core.language import tr
from athena.core.phrases import phrase
from athena.mind import outgoing
from athena.mind.hooks import hook
from athena.mind.models import Stimulus
from athena.mind.registry import Arguments, Result, Scene, Tool
from athena.safety.models import Confirmation
from athena.safety.rules import Level
from athena.tools import references, speech
from channels_app import outbox, people
from channels_app.connections.replies import GESTURES, Utterance
from channels_app.models import Delivery, Message
from channels_app.platforms.description import Ability
from personas.errors import Invalid


class Gesture(Arguments):
    action: Literal["react", "poke", "withdraw"]
    emoji: str | None = Field(None, max_length=20, description="For react.")
    person: str | None = Field(None, max_length=400, description="Unless it is whom you are answering.")
    words: str | None = Field(None, max_length=400, description="From the message, unless it is the latest.")


def chat_act(scene: Scene, gesture: Gesture) -> Result:
    is_proactive = speech.check_may_speak(scene, scene.channel)
    assert scene.channel is not None
    done = {"react": _react, "poke": _poke, "withdraw": _withdraw}[gesture.action](scene, gesture)
    key = scene.channel.pk, gesture.action, str(done and (done.answers and done.answers.pk, done.whom, done.text))
    if done is None or key in scene.said():
        return Result(ends_turn=True)
    done = replace(done, act=gesture.action, is_proactive=is_proactive)
    deliveries = outgoing.send(scene.channel, replace(done, is_an_approach=scene.is_woken_by(*Stimulus.APPROACHES)))
    scene.said().add(key)
    return Result(ends_turn=True, deliveries=deliveries)


def _react(scene: Scene, gesture: Gesture) -> Utterance:
    if not (emoji := (gesture.emoji or "").strip()):
        raise Invalid(tr("`{}` needs one.", gesture.action), field="emoji")
    theirs = references.recent(scene).exclude(sender=None)
    if gesture.person or not gesture.words:
        theirs = theirs.filter(sender__external_id=_person(scene, gesture)[0])
    woke_her = None if gesture.person or gesture.words else _answered(scene)
    message = woke_her if woke_her and not woke_her.act else references.holding(theirs, gesture.words or "").first()
    return Utterance(text=emoji, answers=_found(message))


def _poke(scene: Scene, gesture: Gesture) -> Utterance:
    person, name = _person(scene, gesture)
    return Utterance(whom={person: name})


def _withdraw(scene: Scene, gesture: Gesture) -> Utterance | None:
    """None if it had not gone out yet. A question about a held call stays, since a yes to it still counts."""
    withdrawn = Message.objects.filter(channel=scene.channel, act=Message.Act.WITHDRAW, reply_to__isnull=False)
    withdrawn = withdrawn.filter(position__gt=scene.turn.position - references.MESSAGES_LOOKED_AT)
    questions = Confirmation.objects.filter(channel=scene.channel, question__isnull=False)
    hers = references.recent(scene).filter(sender=None).exclude(delivery__state__in=["failed", "cancelled"])
    hers = hers.exclude(pk__in=withdrawn.values("reply_to")).exclude(pk__in=questions.values("question__message"))
    message = _found(references.holding(hers, gesture.words or "").first())
    unsent = Delivery.objects.filter(message=message, state=Delivery.State.WAITING)
    if outbox.settle(unsent, state=Delivery.State.CANCELLED, detail=phrase("She withdrew it.")):
        return None
    return Utterance(answers=message)


def _answered(scene: Scene) -> Message | None:
    return references.answered(scene, scene.channel) if scene.channel else None


def _person(scene: Scene, gesture: Gesture) -> tuple[str, str]:
    """Their id on the platform, and their name."""
    assert scene.channel is not None
    if not gesture.person and (message := _answered(scene)) and message.sender:
        return message.sender.external_id, message.sender_name
    named = (gesture.person or "").strip().removeprefix("@")
    found = [member for member in people.members_by_id(scene.channel).items() if named in member]
    if len(found) != 1:
        raise Invalid(tr("Give the name, or the id, of exactly one person here."), field="person")
    return found[0]


def _found(message: Message | None) -> Message:
    if message is None:
        raise Invalid(tr("There is no such message among the recent ones."), field="words")
    return message


@hook
def tools() -> list[Tool]:
    return [
        Tool(
            "chat_act",
            "React to a message, poke someone, or withdraw your own message. To speak too, do it in the same response.",
            Gesture,
            chat_act,
            level=Level.SAFE,
            is_transactional=True,
            applies=lambda scene: any(map(scene.can, GESTURES)),
            idle_arguments=lambda scene: ["emoji"] * (not scene.can(Ability.REACT)),
            choices=lambda scene: {"action": [each.value for each in GESTURES if scene.can(each)]},
            refine=lambda scene, gesture, call: replace(call, is_only_words=True),
        )
    ]
