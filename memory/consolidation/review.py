"""Her own pass over a stretch of talk: she decides what to keep, and the software checks it and carries it out."""

from datetime import timedelta

from django.db.models import Case, Q, QuerySet, When
from django.dispatch import Signal
from django.utils import timezone

from athena.core.language import dated, tr
from athena.core.phrases import phrase
from athena.core.text import clip, count_that_fit, estimate_tokens, quoted
from athena.llm.models import Task
from athena.llm.types import Profile, Request
from channels_app.models import Channel, Message
from memory import store
from memory.audience import same_audience
from memory.briefing import ask_standings
from memory.consolidation import capacity, proposal
from memory.consolidation.changes import Shown, apply
from memory.consolidation.passes import LONGEST_LINE, Pass, as_lines, label_people, render
from memory.consolidation.proposal import Proposal
from memory.consolidation.schedule import CONSOLIDATION, DIARY
from memory.models import Fact, Memory, Timer
from personas.errors import Conflict, Invalid

MOST_MESSAGES = 120
MOST_TALK_TOKENS = 8000
PAGE_TOKENS = 3000
MOST_PAGE_TURNS = 3
DEFERRAL = timedelta(hours=1)

# Sent with `channel` once a stretch of its talk has been consolidated.
consolidated = Signal()


def consolidate(work: Pass) -> None:
    messages = list(work.messages_after(work.cursor.consolidated)[:MOST_MESSAGES])
    if messages:
        _Consolidation(work, messages).run()
    else:
        work.row().update(consolidated=work.channel.last_position)


def unread_history(channel: Channel) -> QuerySet[Message]:
    read = getattr(getattr(channel, "cursor", None), "history_consolidated", 0)
    return channel.messages.filter(position=None, pk__gt=read)


def consolidate_history(work: Pass) -> None:
    if messages := list(unread_history(work.channel).select_related("sender", "mark").order_by("pk")[:MOST_MESSAGES]):
        _Consolidation(work, messages).run()


def write_diary(work: Pass) -> None:
    """The same pass with another question. A diary is about the day, so from a backlog it reads the newest."""
    messages = list(work.messages_after(work.cursor.diarised).reverse()[:MOST_MESSAGES])[::-1]
    if any(message.is_hers for message in messages):
        _Consolidation(work, messages, DIARY).run()
    else:  # she took no part
        work.row().update(diarised=work.channel.last_position)


class _Consolidation:
    def __init__(self, work: Pass, messages: list[Message], name: str = CONSOLIDATION) -> None:
        self.work, self.messages, self.name = work, messages, name
        self.audience = same_audience(work.channel)
        self.stores = capacity.stores(work.persona.pk, self.audience.channel_ids, work.options)
        self.held = self._held()
        self.seen: dict[str, Memory] = {}
        self.page, self.answer, self.remark = 1, "", ""

    def run(self) -> None:
        """She may turn a few pages, hear one second opinion, and mend one refused answer."""
        pages_left, may_mend, wants_opinion = MOST_PAGE_TURNS, True, self.work.options.fidelity_pass
        while True:
            self.answer = self.work.ask(Task.CONSOLIDATION, self._compose).text
            try:
                chosen = proposal.read(self.answer)
                if chosen.next == "read":
                    if (pages_left := pages_left - 1) < 0:
                        raise Invalid(tr("There is no time for more pages. Decide, or defer."))
                    self.page, self.remark = chosen.page, tr("Here is that page. Nothing is stored yet.")
                elif chosen.next == "defer":
                    self.work.row().update(
                        note=phrase("She put it off."), **{f"{self.name}_after": timezone.now() + DEFERRAL}
                    )
                    return
                elif wants_opinion and (notes := self._second_opinion()):
                    wants_opinion = False
                    self.remark = tr(
                        "Nothing is stored yet. A reader noted: {} Answer again, changed or not.", quoted(notes)
                    )
                else:
                    wants_opinion = False
                    self._commit(chosen)
                    return
            except (Invalid, Conflict) as refusal:
                if not (may_mend and self.work.can_afford_a_call()):
                    raise
                may_mend, self.remark = False, tr("Nothing was stored. {} Answer again, whole.", refusal)

    def _held(self) -> list[Memory]:
        """What this audience has, and no other. Full stores come first, then what concerns the people who spoke."""
        speakers = [someone.person_id for someone in label_people(self.messages).values()]
        full = [each.kind for each in self.stores if each.used >= each.capacity]
        memories = self.audience.narrow(Memory.objects.filter(channel__in=self.audience.channel_ids))
        to_come = Q(timer__purpose=Timer.Purpose.FOLLOW_UP, timer__due_at__isnull=False)
        written = Q(kind__in=[*store.CONSOLIDATED, *store.LEARNED]) | to_come
        memories = memories.filter(
            Q(kind__in=[Memory.Kind.DIARY, Memory.Kind.INTEREST]) if self.name == DIARY else written
        )
        order = Case(When(Q(kind__in=full) | to_come, then=0), When(person__in=speakers, then=1), default=2)
        return [store.in_its_layer(each) for each in store.with_layers(memories).order_by(order, "-pk")]

    def _compose(self, profile: Profile) -> Request:
        system = render(f"{self.name}.system", her=self.work.persona, kind=self.work.channel.kind)
        room = profile.prompt_tokens - estimate_tokens(system) - 200
        longest = max(min(LONGEST_LINE, room // 10), 30)

        def talk(count: int) -> str:
            return render("messages", lines=as_lines(self.messages[:count], self.work.zone, longest=longest))

        # The increment only ever shrinks, from its end, so that the numbers that she cites keep their meaning.
        del self.messages[max(count_that_fit(talk, len(self.messages), min(room // 2, MOST_TALK_TOKENS)), 1) :]
        pages = self._pages(min(room // 4, PAGE_TOKENS))
        number = min(max(self.page, 1), len(pages))
        self.seen |= {f"M{memory.pk}": memory for memory, _ in pages[number - 1]}
        people = label_people(self.messages)
        known = ask_standings(self.audience, [someone.person_id for someone in people.values()]).get()
        user = render(
            "consolidation.user",
            stores=self.stores,
            people=[
                {"label": label, "name": each.name, "standing": known.get(each.person_id)}
                for label, each in people.items()
            ],
            held=[line for _, line in pages[number - 1]],
            page=number,
            pages=len(pages),
            kind=self.work.channel.kind,
            lines=as_lines(self.messages, self.work.zone, longest=longest),
            week=[self.messages[-1].time.astimezone(self.work.zone) + timedelta(days=ahead) for ahead in range(1, 8)],
            earlier=self.answer or (tr("(nothing)") if self.remark else ""),
            remark=self.remark,
            longest_remark=max(room // 8, 60),
        )
        return Request(system, user, json_schema=proposal.wire_schema(is_diary=self.name == DIARY))

    def _pages(self, tokens: int) -> list[list[tuple[Memory, str]]]:
        pages: list[list[tuple[Memory, str]]] = [[]]
        left = tokens
        for memory in self.held:
            ended = tr(", until {}", tr(memory.until)) if isinstance(memory, Fact) and memory.until else ""
            text = quoted(clip(memory.text, max(tokens // 2, 30)))
            day = dated(memory.happened_at.astimezone(self.work.zone))
            if isinstance(memory, Timer) and memory.due_at:
                ended = tr(", due {}", dated(memory.due_at.astimezone(self.work.zone)))
            line = f"M{memory.pk} {tr(getattr(memory, 'purpose', memory.kind))} ({day}{ended}): {text}"
            if pages[-1] and estimate_tokens(line) > left:
                pages.append([])
                left = tokens
            pages[-1].append((memory, line))
            left -= estimate_tokens(line)
        return pages

    def _second_opinion(self) -> str:
        def compose(profile: Profile) -> Request:
            lines = as_lines(
                self.messages, self.work.zone, longest=max(min(LONGEST_LINE, profile.prompt_tokens // 12), 30)
            )
            notes = clip(self.answer, profile.prompt_tokens // 3)
            system = render("fidelity.system", is_diary=self.name == DIARY)
            return Request(system, render("fidelity.user", lines=lines, notes=notes))

        notes = self.work.ask(Task.CONSOLIDATION, compose).text
        return "" if notes.strip(" .。").upper() == "OK" else notes

    def _commit(self, chosen: Proposal) -> None:
        work = self.work
        numbered = {str(number): message for number, message in enumerate(self.messages, 1)}
        shown = Shown(work.persona.pk, work.channel, numbered, label_people(self.messages), self.seen, work.zone)
        last = self.messages[-1]
        moved = {"consolidated": last.position} if last.position else {"history_consolidated": last.pk}
        moved = {"diarised": work.channel.last_position} if self.name == DIARY else moved
        with work.committing(**moved, **{f"{self.name}_after": None}):
            apply(chosen, shown)
        if self.name == CONSOLIDATION:
            consolidated.send_robust(Channel, channel=work.channel)
