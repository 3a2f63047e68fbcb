"""Changes that she proposes to her own soul."""

from collections.abc import Collection

from django.db import transaction

from athena.core.language import tr, tr_phrase
from athena.core.phrases import phrase
from memory import store
from memory.audience import audience_in
from memory.models import Memory, SoulProposal
from personas.config import options_for
from personas.errors import Conflict, Invalid
from personas.evolution import soul_diff
from personas.formats import native
from personas.models import Persona
from personas.services import save_files

MOST_WAITING = 20
State = SoulProposal.State


def changed_soul(soul: str, proposal: SoulProposal) -> str:
    if not proposal.old:
        return f"{soul.rstrip()}\n\n{proposal.new}\n"
    if soul.count(proposal.old) != 1:
        raise Invalid(
            tr_phrase("The passage to replace must stand in the soul exactly once, word for word."), field="old"
        )
    return soul.replace(proposal.old, proposal.new)


def diff_of(proposal: SoulProposal) -> str:
    soul = proposal.persona.soul
    is_applicable = proposal.state == State.WAITING and (not proposal.old or soul.count(proposal.old) == 1)
    return soul_diff(soul, changed_soul(soul, proposal)) if is_applicable else soul_diff(proposal.old, proposal.new)


@transaction.atomic
def propose(
    proposal: SoulProposal, *, sources: Collection[int] = (), drawn_from: Collection[Memory] = (), may_apply: bool
) -> None:
    """A soul is shown everywhere, so she applies a change herself only if all that it draws on is open."""
    persona = Persona.objects.get(pk=proposal.persona_id)
    if proposal.old == proposal.new:
        raise Invalid(tr("It changes nothing."), field="new")
    native.parse(persona.files | {native.SOUL: changed_soul(persona.soul, proposal)}, fallback_name=persona.name)
    if SoulProposal.objects.filter(persona=persona, state=State.WAITING).count() >= MOST_WAITING:
        raise Conflict(tr("{} proposals are waiting for your operator already.", MOST_WAITING))
    store.keep(proposal, sources=sources, drawn_from=list(drawn_from))
    if may_apply and is_open(proposal) and options_for(persona.pk).soul_changes == "open":
        decide(proposal, approve=True, by=persona.name)


def is_open(proposal: SoulProposal) -> bool:
    return audience_in(proposal.persona_id, None).narrow(Memory.objects.filter(pk=proposal.pk)).exists()


@transaction.atomic
def decide(proposal: SoulProposal, *, approve: bool, by: str) -> None:
    state = State.APPROVED if approve else State.REJECTED
    if not SoulProposal.objects.filter(pk=proposal.pk, state=State.WAITING).update(state=state, decided_by=by):
        raise Conflict(tr_phrase("This proposal has been decided already."))
    if approve:
        persona = Persona.objects.select_for_update(no_key=True).get(pk=proposal.persona_id)
        files = persona.files | {native.SOUL: changed_soul(persona.soul, proposal)}
        author = by if by == persona.name else phrase("{}, approved by {}", persona.name, by)
        save_files(persona=persona, files=files, author=author, reason=proposal.reason)
    proposal.state, proposal.decided_by = state, by
