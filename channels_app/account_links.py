"""One person behind several identities: linked by an operator, or by a code that they carry across."""

import re
import secrets
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from athena.core.phrases import phrase
from channels_app.models import Channel, Identity, LinkCode, Message, Person, Role
from channels_app.tokens import digest
from personas.errors import Conflict, Invalid

CODE_LASTS = timedelta(minutes=10)
LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"
_CODE = re.compile(r"LINK-[A-Z2-9]{10}", re.I)


@transaction.atomic
def link(kept: Person, other: Person, *, role: str | None = None) -> Person:
    """Everything that pointed at `other` points at `kept` afterwards. The higher role stays unless one is given."""
    if kept.persona_id != other.persona_id:
        raise Invalid("These people belong to different personas, and personas share nothing.")
    if kept.pk == other.pk:
        return kept
    for relation in Person._meta.get_fields(include_hidden=True):
        if relation.one_to_many and relation.auto_created:
            field = relation.remote_field
            field.model._default_manager.filter(**{field.name: other}).update(**{field.name: kept})  # type: ignore[union-attr]
    kept.role = role or max(kept.role, other.role, key=lambda each: Role(each).rank)
    kept.save(update_fields=["role"])
    other.delete()
    return kept


@transaction.atomic
def unlink(identity: Identity) -> Person:
    """The identity becomes a new guest. What was learned in its private chats is again shown only there."""
    if identity.person.identities.count() == 1:
        raise Conflict(phrase("{} is not linked to another identity.", identity))
    said = identity.messages.order_by("-pk").values_list("sender_name", flat=True).first()
    identity.person = Person.objects.create(persona_id=identity.persona_id, name=said or identity.external_id)
    identity.save(update_fields=["person"])
    return identity.person


def new_code(identity: Identity) -> str:
    code = "LINK-" + "".join(secrets.choice(LETTERS) for _ in range(10))
    fields = {"digest": digest(code), "expires_at": timezone.now() + CODE_LASTS}
    LinkCode.objects.update_or_create(identity=identity, defaults=fields)
    return code


def holds_a_code(text: str) -> bool:
    return bool(_CODE.search(text))


def redeem_code(message: Message) -> Identity | None:
    """Use up the code that a message holds, and return the identity that it was given to."""
    written = _CODE.search(message.text)
    if not written or message.sender is None:
        return None
    codes = LinkCode.objects.filter(identity__persona=message.channel.persona_id, expires_at__gt=timezone.now())
    code = codes.select_for_update(of=["self"]).filter(digest=digest(written[0].upper())).first()
    is_private = message.channel.kind == Channel.Kind.PRIVATE
    if code is None or (is_private and code.identity.person_id == message.sender.person_id):
        return None
    code.delete()  # in a group too, where anyone could have read it
    return code.identity if is_private else None
