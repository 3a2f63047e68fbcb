"""What follows when a held call gets its yes or no."""

from django.db import transaction

from athena.mind import stimuli
from athena.mind.consent import forget_me, links
from athena.mind.models import Stimulus
from athena.safety import confirmations
from athena.safety.models import Confirmation
from channels_app.models import Message


def raise_answer(confirmation: Confirmation, *, message: Message | None = None) -> None:
    if confirmation.tool == links.LINK:
        links.take_answer(confirmation)
        return
    if confirmation.tool == forget_me.FORGET_ME:
        forget_me.take_answer(confirmation, message)
        return
    stimulus = Stimulus(
        channel_id=confirmation.channel_id,
        kind=Stimulus.CONFIRMATION,
        confirmation=confirmation,
        message=message,
        person_id=confirmation.requester_id,
    )
    stimuli.raise_stimulus(confirmation.persona_id, stimulus)


@transaction.atomic
def decide_as_operator(confirmation: Confirmation, *, approve: bool, operator: str) -> None:
    confirmations.decide(confirmation, approve=approve, operator=operator)
    if not confirmation.tool_calls.filter(turn__is_delegated=True).exists():  # a worker is still waiting for it
        raise_answer(confirmation)
