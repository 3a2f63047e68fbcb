"""A channel's rolling summary."""

from athena.core.phrases import phrase
from athena.core.text import clip, count_that_fit, estimate_tokens
from athena.llm.models import Task
from athena.llm.types import ModelError, Profile, Request
from memory import store
from memory.consolidation.passes import LONGEST_LINE, Pass, as_lines, render
from memory.models import ChannelSummary

MOST_MESSAGES = 200


def summarise(work: Pass) -> None:
    """It must keep up, so from a backlog it takes the newest messages that fit. Recall still has the rest."""
    messages = list(work.messages_after(work.cursor.summarised).reverse()[:MOST_MESSAGES])[::-1]
    if not messages:
        work.row().update(summarised=work.channel.last_position)
        return
    earlier = list(ChannelSummary.objects.filter(channel=work.channel))
    tokens, read = work.options.summary_tokens, messages

    def compose(profile: Profile) -> Request:
        nonlocal read
        system = render("summary.system", her=work.persona, words=tokens // 2)
        room = profile.prompt_tokens - estimate_tokens(system)
        previous = clip(earlier[0].text, room // 3) if earlier else ""

        def user(count: int) -> str:
            lines = as_lines(messages[-count:], work.zone, longest=min(LONGEST_LINE, room // 8))
            return render("summary.user", previous=previous, lines=lines)

        read = messages[-max(count_that_fit(user, len(messages), room), 1) :]
        return Request(system, user(len(read)))

    text = work.ask(Task.SUMMARY, compose).text
    if not text:
        raise ModelError(phrase("The model gave an empty summary."))
    upto = messages[-1].position or 0
    with work.committing(summarised=upto, summary_after=None):
        store.discard(work.persona.pk, [each.pk for each in earlier])
        summary = ChannelSummary(persona=work.persona, channel=work.channel, text=clip(text, tokens), upto=upto)
        summary.happened_at = messages[-1].time
        store.keep(summary, sources=[message.pk for message in read])
