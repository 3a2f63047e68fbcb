"""Her sticker library, and picking from it by meaning."""

import hashlib
from contextlib import suppress

import numpy as np
from django.db import transaction
from django.db.models import QuerySet

from athena.core import pictures
from athena.core.database import lock_until_commit
from athena.core.language import tr, tr_phrase
from athena.llm.embedders import embedder_for
from athena.mind.attention.topics import everyday_lines
from athena.tools.models import Sticker
from memory import store
from memory.models import StickerOffer
from memory.search.terms import telling_terms, terms_of
from personas.config import options_for
from personas.errors import AthenaError, Conflict, Invalid
from personas.models import Persona

MAX_BYTES = 2 << 20


@transaction.atomic
def add(persona: Persona, content: bytes, description: str) -> Sticker:
    if len(content) > MAX_BYTES:
        raise Invalid(tr_phrase("It is larger than {} MiB.", MAX_BYTES >> 20))
    pictures.redrawn(content)  # only decoding it shows that it is whole
    sticker = Sticker(persona=persona, content=content, media_type=pictures.type_of(content))
    sticker.sha256 = hashlib.sha256(content).hexdigest()
    lock_until_commit(f"stickers {persona.pk}")
    if twin := persona.stickers.filter(sha256=sticker.sha256).first():
        raise Conflict(tr_phrase("She already has this picture, as {!r}.", twin.description))
    if persona.stickers.count() >= (most := options_for(persona.pk).sticker_capacity):
        raise Conflict(tr_phrase("Her library is full: it holds {} stickers.", most))
    return describe(sticker, description)


def offers_to(persona: Persona) -> QuerySet[StickerOffer]:
    kept = StickerOffer.objects.filter(persona=persona, attachment__content__isnull=False)
    return kept.select_related("channel").order_by("-pk")


@transaction.atomic
def answer_offer(offer: StickerOffer, description: str | None) -> None:
    """None declines it."""
    if description is not None and offer.attachment:
        add(offer.persona, bytes(offer.attachment.content or b""), description)
    store.discard(offer.persona_id, [offer.pk])


def describe(sticker: Sticker, description: str) -> Sticker:
    sticker.description, sticker.embedder = " ".join(description.split()), ""
    if not 0 < len(sticker.description) <= 200:
        raise Invalid(tr("Must have 1 to 200 characters."), field="description")
    sticker.save()
    return sticker


def pick(persona: Persona, meaning: str) -> Sticker:
    """Shared words count most, since an embedder is unsure of a phrase of two words. With no embedder, only they do."""
    library, words = list(persona.stickers.defer("content")), telling_terms(meaning) or set(terms_of(meaning))
    shared = (words & set(terms_of(each.description)) for each in library)
    scores = np.array([len(each) / max(len(words), 1) for each in shared])
    with suppress(AthenaError):
        scores += _closeness(persona, library, meaning)
    if not any(scores):
        raise Invalid(tr("None of your stickers fits that."))
    return library[int(np.argmax(scores))]


def _closeness(persona: Persona, library: list[Sticker], meaning: str) -> list[float]:
    embedder = embedder_for(persona.pk)
    stale = [each for each in library if each.embedder != embedder.name]
    for batch in (stale[start : start + 32] for start in range(0, len(stale), 32)):
        for sticker, vector in zip(batch, embedder.embed([each.description for each in batch]), strict=True):
            sticker.vector = vector.tobytes()
            unchanged = Sticker.objects.filter(pk=sticker.pk, description=sticker.description)
            unchanged.update(vector=sticker.vector, embedder=embedder.name)
    usual = embedder.mean_of(everyday_lines())
    (wanted,) = embedder.embed([meaning])
    wanted = wanted - usual if len(usual) == len(wanted) else wanted
    vectors = (np.frombuffer(each.vector or b"", np.float32) for each in library)
    return [float(each @ wanted) if len(each) == len(wanted) else 0 for each in vectors]
