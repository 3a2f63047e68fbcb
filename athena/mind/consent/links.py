"""Linking two accounts by a code. Nothing is shared until each has said yes to a question that names the other.

Both are asked, because either can be the victim: a code can be stolen, and a person can be talked into pasting one.
"""

from django.utils import timezone

from athena.core.database import lock_until_commit
from athena.core.language import speaking, tr
from athena.core.text import clip
from athena.mind import stimuli
from athena.mind.consent import questions
from athena.mind.models import Stimulus
from athena.safety import confirmations
from athena.safety.models import Confirmation
from channels_app import account_links
from channels_app.models import Channel, Identity, Message, Role

LINK = "account link"  # no tool can have this name, so the model cannot make such a call
State = Confirmation.State


def ask_both(message: Message, first: Identity) -> bool:
    """`message` holds the code that `first` was given. Returns whether they could be asked."""
    theirs = Channel.objects.filter(kind=Channel.Kind.PRIVATE, memberships__identity=first)
    first_chat, second = theirs.exclude(last_message_at=None).order_by("-last_message_at").first(), message.sender
    if first_chat is None or second is None:
        return False
    for channel, here, other in ((message.channel, second, first), (first_chat, first, second)):
        with speaking(questions.language_of(channel, here.person)):
            account = questions.shown(str(other)), questions.shown(clip(other.person.name, 30))
            line = questions.line_for(
                tr("take you and the account {}, named {}, for one person, and share your private chats", *account)
            )
        held = confirmations.hold(
            persona_id=channel.persona_id,
            channel=channel,
            requester=here.person,
            tool=LINK,
            arguments={"account": str(here), "other": str(other), "request": message.pk, "identity": here.pk},
            line=line,
            seconds=int(account_links.CODE_LASTS.total_seconds()),
        )
        _tell(held, Stimulus.LINK, "asked")
    return True


def take_answer(answered: Confirmation) -> None:
    request = answered.arguments["request"]
    lock_until_commit(f"link {request}")
    both = Confirmation.objects.filter(tool=LINK, arguments__request=request, expires_at__gt=timezone.now())
    other = both.exclude(pk=answered.pk).filter(state__in=[State.WAITING, State.CONFIRMED]).first()
    if answered.state == State.DECLINED or other is None:
        both.filter(state__in=[State.WAITING, State.CONFIRMED]).update(state=State.LAPSED, decided_by="the other's no")
        _tell(answered, Stimulus.LINK, "ended")
    elif other.state == State.WAITING:
        _tell(answered, Stimulus.LINK, "waiting")
    else:
        both.update(state=State.USED)
        _link([answered, other])


def _link(both: list[Confirmation]) -> None:
    identities = Identity.objects.filter(pk__in=[each.arguments["identity"] for each in both]).order_by("person")
    people = [identity.person for identity in identities]
    # Only an operator raises a role.
    lower = min((person.role for person in people), key=lambda role: Role(role).rank)
    kept = account_links.link(people[0], people[-1], role=lower)
    for each in both:
        each.requester = kept
        _tell(each, Stimulus.LINKED, "linked")


def _tell(held: Confirmation, kind: str, stage: str) -> None:
    stimulus = Stimulus(
        channel_id=held.channel_id, kind=kind, text=held.arguments["other"], person_id=held.requester_id
    )
    stimulus.data, stimulus.confirmation = {"stage": stage}, held if stage == "asked" else None
    stimuli.raise_stimulus(held.persona_id, stimulus)
