"""Ordering a picture or a video, and sending one."""

from django.db import transaction
from django.db.models import Sum

from athena.core.database import lock_until_commit
from athena.core.language import tr, tr_phrase
from athena.core.text import clip
from athena.llm.budgets import start_of_today
from athena.mind import outgoing
from athena.mind.models import Turn
from athena.mind.registry import Scene
from athena.mind.traces.eraser import TURNS
from athena.tools import jobs
from athena.tools.models import Appearance, Job, Work
from athena.tools.services.catalogue import service_in
from channels_app.connections.replies import Utterance
from channels_app.models import Attachment, Channel, Delivery, Role
from memory.audience import audience_in
from memory.forgetting.erasers import Eraser
from memory.forgetting.plan import ErasurePlan
from memory.models import Memory, WorkBrief
from personas.config import options_for
from personas.errors import Conflict, Invalid
from personas.models import Persona

LONGEST_PROMPT = 4000
LARGEST_SENT = 45 << 20  # under what Telegram takes


def size_of(persona_id: int) -> int:
    return int(Work.objects.filter(persona=persona_id).aggregate(all=Sum("size", default=0))["all"])


@transaction.atomic
def order(scene: Scene, *, kind: str, prompt: str, shows_her: bool, is_ordered: bool = False) -> Work:
    """Asking again for one that is under way, or whose outcome is unknown, returns that one."""
    if service_in(scene, kind) is None:
        raise Conflict(tr_phrase("The {} service is off.", kind))
    if not 0 < len(prompt := prompt.strip()) <= LONGEST_PROMPT:
        raise Invalid(tr("Must have 1 to {} characters.", LONGEST_PROMPT), field="prompt")
    lock_until_commit(f"gallery {scene.persona.pk}")
    unsettled = jobs.visible(Work, scene).filter(kind=kind, state__in=[*Job.OPEN, Job.State.UNKNOWN])
    if same := unsettled.filter(brief__text=prompt).first():
        return same
    today = Work.objects.filter(persona=scene.persona, created_at__gte=start_of_today(scene.options), is_ordered=False)
    if not is_ordered and today.count() >= scene.options.works_per_day:
        raise Conflict(tr("{} have been made today, which is all that may be.", scene.options.works_per_day))
    most = scene.options.guest_share * scene.options.works_per_day
    if scene.turn.role == Role.GUEST and today.filter(asker=scene.asker).count() >= most:
        raise Conflict(tr("This person has had their share of today's pictures and videos."))
    if size_of(scene.persona.pk) >= scene.options.gallery_mib << 20:
        raise Conflict(
            tr_phrase("The gallery is full: it holds {} MiB. An operator must make room.", scene.options.gallery_mib)
        )
    work = Work(kind=kind, shows_her=shows_her, is_ordered=is_ordered)
    work.appearance = scene.persona.appearances.first() if shows_her else None
    return jobs.queue(work, scene, WorkBrief(text=prompt))


def order_as_operator(persona: Persona, *, kind: str, prompt: str, shows_her: bool) -> Work:
    """It is open: she may show it anywhere."""
    scene = Scene(persona, None, Turn(persona=persona), options_for(persona.pk))
    return order(scene, kind=kind, prompt=prompt, shows_her=shows_her, is_ordered=True)


def as_attachment(work: Work) -> Attachment:
    if work.state != Job.State.DONE:
        raise Conflict(tr("It is not there to send: its state is {}.", work.state))
    if work.size > LARGEST_SENT:
        raise Conflict(tr("It is larger than the {} MiB that can be sent.", LARGEST_SENT >> 20))
    kind = Attachment.Kind.VIDEO if work.media_type.startswith("video/") else Attachment.Kind.IMAGE
    return Attachment(kind=kind, content=work.content, media_type=work.media_type, note=clip(work.brief.text, 60))


@transaction.atomic
def send_as_operator(work: Work, channel: Channel) -> list[Delivery]:
    if not audience_in(work.persona_id, channel).narrow(Memory.objects.filter(pk=work.brief_id)).exists():
        raise Conflict(tr_phrase("It draws on a chat that this one may not hear of."))
    deliveries = outgoing.send(channel, Utterance(file=as_attachment(work), is_proactive=True))
    work.deliveries.add(*deliveries)
    return deliveries


class PictureEraser(Eraser):
    """A work's copies in chats go with it, and so do the looks that she chose with something forgotten before her."""

    def extend(self, plan: ErasurePlan) -> None:
        plan.messages.update(Delivery.objects.filter(works__brief__in=plan.memories).values_list("message", flat=True))

    def erase(self, plan: ErasurePlan) -> None:
        Appearance.objects.filter(turn__in=plan.others.get(TURNS, ())).delete()
