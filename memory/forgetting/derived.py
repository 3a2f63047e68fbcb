"""Following what was asked for into everything that was made from it."""

from collections import Counter

from django.db.models import Min, Q

from channels_app.models import Message
from memory.forgetting import erasers
from memory.forgetting.plan import ErasurePlan
from memory.models import ChannelSummary, Memory
from memory.search import index
from memory.search.terms import telling_terms

RARE = 5  # a word is rare in a channel if no more than this many other entries hold it


def follow(plan: ErasurePlan) -> ErasurePlan:
    plan.messages, plan.memories = set(plan.asked_messages), set(plan.asked_memories)
    uses = _read_what_was_asked_for(plan)
    about_them = Q(person__in=plan.people) | Q(tie__other__in=plan.people) | Q(origins__overlap=list(plan.channels))
    plan.memories.update(Memory.objects.filter(about_them, persona=plan.persona_id).values_list("pk", flat=True))
    plan.memories.update(_uncited_uses(plan, uses))
    size = -1
    while size != (size := plan.size()):
        _add_derived(plan)
        for eraser in erasers.registered:
            eraser.extend(plan)
    return plan


def _read_what_was_asked_for(plan: ErasurePlan) -> Counter[tuple[int | None, str]]:
    """Returns how often each telling word is used, by channel."""
    uses: Counter[tuple[int | None, str]] = Counter()
    said = Message.objects.filter(pk__in=plan.messages).values_list("channel", Message.WORDING, "received_at")
    remembered = Memory.objects.filter(pk__in=plan.memories).values_list("channel", "text", "created_at")
    for channel, text, stored_at in [*said.iterator(), *remembered]:
        uses.update((channel, term) for term in telling_terms(text))
        plan.since = min(plan.since, stored_at)
        plan.origins.update(filter(None, [channel]))
    about_them = Memory.objects.filter(Q(person__in=plan.people) | Q(tie__other__in=plan.people))
    plan.since = min(plan.since, about_them.aggregate(first=Min("created_at", default=plan.since))["first"])
    plan.terms = {term for _, term in uses}
    return uses


def _add_derived(plan: ErasurePlan) -> None:
    cited = Memory.sources.through.objects.filter(message__in=plan.messages)
    plan.memories.update(cited.values_list("memory", flat=True))
    earliest = Message.objects.filter(pk__in=plan.messages, position__isnull=False).values("channel")
    for row in earliest.annotate(first=Min("position")):
        summaries = ChannelSummary.objects.filter(channel=row["channel"], upto__gte=row["first"])
        plan.memories.update(summaries.values_list("pk", flat=True))


def _uncited_uses(plan: ErasurePlan, uses: Counter[tuple[int | None, str]]) -> list[int]:
    """A model may use a message without citing it. A rare word of it that no cited source explains gives that away."""
    keys = {use: index.term_hash(use[1]) ^ index.scope_hash(index.scope_of(plan.persona_id, use[0])) for use in uses}
    counts = index.counts_of(keys.values())
    rare = {use[1] for use, key in keys.items() if counts.get(key, 0) - uses[use] <= RARE}
    later = Memory.objects.filter(persona=plan.persona_id, is_authored=False, created_at__gte=plan.since)
    later = later.filter(origins__overlap=list(plan.origins)).exclude(kind=Memory.Kind.SUMMARY)
    found = []
    for memory_id, words, occasions, file_terms in later.values_list(
        "pk", "text", "fact__occasions", "writtenfile__terms"
    ):
        text = " ".join([words, *(occasions or ())])
        # Like a reply, a file is written with the whole chat in view, so any telling word counts.
        suspect = plan.terms & set(file_terms) if file_terms is not None else rare & telling_terms(text)
        if suspect:
            sources = Message.objects.filter(memories=memory_id).values_list(Message.WORDING, flat=True)
            found += [memory_id] if suspect.difference(*map(telling_terms, sources)) else []
    return found
