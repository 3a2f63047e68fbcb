"""Making vectors in the background, and making them again when the embedder changes."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from django.db import connection, transaction
from django.db.models import QuerySet
from django.dispatch import Signal
from django.utils import timezone

from athena.core import leases, sql
from athena.core.backoff import wait_after
from athena.core.database import lock_until_commit
from athena.core.leases import Lease
from athena.core.phrases import phrase
from athena.core.rows import Columns
from athena.llm import local_embedder, routing
from athena.llm.embedders import Embedder, Vectors, embedder_for
from athena.llm.models import Task
from memory.locks import hold_off_forgetting
from memory.models import Vector, VectorSpace
from memory.search import index
from personas.errors import AthenaError
from personas.models import Persona

BATCH = 32
QUERY_SECONDS = 5
LATEST_LINE_WEIGHT = 1.5  # in the vector of a dialogue, where each earlier line weighs 1
# Sent with `persona_id` and `entry_ids` once a batch of vectors is stored.
embedded = Signal()
logger = logging.getLogger(__name__)

_SPACE = Columns(VectorSpace)
_SPACE_OF = f"SELECT {_SPACE} FROM memory_vectorspace vectorspace WHERE persona_id = %(id)s"
_OF_MESSAGES = """
SELECT halfvec_send(embedding) FROM memory_entry JOIN memory_vector ON entry_id = id
WHERE message_id = ANY(%(ids)s) AND embedding IS NOT NULL
"""
_STORE = """
UPDATE memory_vector SET embedding = made.embedding::halfvec
FROM unnest(%s::bigint[], %s::text[]) made(entry_id, embedding) WHERE memory_vector.entry_id = made.entry_id
"""


def literal(vector: Vectors) -> str:
    return "[" + ",".join(["%.5f"] * len(vector)) % tuple(vector.tolist()) + "]"


def unpack(packed: bytes) -> Vectors:
    """pgvector's binary form is a header and then big-endian halves."""
    return np.frombuffer(packed, ">f2", offset=4).astype(np.float32)


def store(entry_ids: list[int], vectors: Vectors) -> None:
    with connection.cursor() as cursor:
        cursor.execute(_STORE, [entry_ids, [literal(vector) for vector in vectors]])


def missing(persona_id: int) -> QuerySet[Vector]:
    return Vector.objects.filter(persona=persona_id, embedding=None)


def unoccupied_spaces() -> list[VectorSpace]:
    """Of the personas whose embedder no worker is using, or waiting to try again."""
    now, stored = timezone.now(), VectorSpace.objects.in_bulk()
    personas = Persona.objects.exclude(presence__is_disabled=True).values_list("pk", flat=True)
    spaces = (stored.get(pk) or VectorSpace(persona_id=pk) for pk in personas)
    return [space for space in spaces if not space.is_held and (space.retry_at or now) <= now]


def has_work(space: VectorSpace) -> bool:
    # Her files alone are no reason to fetch a model: that waits for her first chat.
    is_wanted = space.embedder or local_embedder.is_installed() or missing(space.pk).filter(scope__gt=0).exists()
    return bool(is_wanted) and (missing(space.pk).exists() or _has_changed(space, space.pk))


@contextmanager
def working_on(persona_id: int) -> Iterator[Lease | None]:
    """None if another worker is at it. A failure inside is stored for the operator, and tried again later."""
    VectorSpace.objects.get_or_create(persona_id=persona_id)
    if (lease := leases.take(VectorSpace.objects.filter(leases.is_free()), persona_id)) is None:
        yield None
        return
    try:
        with leases.renewed(lease):
            yield lease
    except (AthenaError, OSError) as error:
        failures = space_of(persona_id).failures + 1
        logger.warning("Recall goes on by keyword alone. %s", error)
        retry_at = timezone.now() + wait_after(failures, first=10, longest=3600)
        lease.row().update(error=str(error), failures=failures, retry_at=retry_at)
    finally:
        lease.release()


def embed_missing(persona_id: int, on_progress: Callable[[], object] = lambda: None) -> None:
    """Returns at once if another worker is at it."""

    def note(**changes: Any) -> None:
        VectorSpace.objects.filter(pk=persona_id).update(**changes)
        on_progress()

    with working_on(persona_id) as lease:
        while lease and (size := _embed_batch(persona_id, note)):
            note(error="", failures=0, retry_at=None)
            if size < BATCH:  # what came meanwhile waits for the next sweep, since a batch of one costs as much as ten
                break


class QueryEmbedding:
    def __init__(self, persona_id: int, earlier: Sequence[int]) -> None:
        self.persona_id, self.space = persona_id, _ask_space(persona_id)
        self.earlier = sql.query(_OF_MESSAGES, sql.column, ids=list(earlier)) if earlier else sql.Pending(list[bytes])

    @property
    def is_local(self) -> bool:
        return self.space.get().embedder == local_embedder.REPOSITORY

    def begin(self, texts: list[str]) -> None:
        if routing.route_for(Task.EMBEDDING, self.persona_id) is None and local_embedder.is_installed():
            local_embedder.begin(texts)

    def of(self, texts: list[str]) -> Vectors | None:
        """None whenever the result could not be compared with what is stored; recall then goes by keyword."""
        space = self.space.get()
        try:
            embedder = embedder_for(self.persona_id)
            if space.embedder != embedder.name or not space.width:
                return None
            vectors = embedder.embed(texts, seconds=QUERY_SECONDS)
        except AthenaError as error:
            VectorSpace.objects.filter(pk=self.persona_id).update(error=str(error))
            return None
        if vectors.shape[1] != space.width:
            _move_to(embedder, vectors.shape[1])
            return None
        if space.error and not space.failures:
            VectorSpace.objects.filter(pk=self.persona_id).update(error="")
        if earlier := [each for each in map(unpack, self.earlier.get()) if len(each) == space.width]:
            whole = np.sum(earlier, axis=0) + LATEST_LINE_WEIGHT * vectors[-1]
            return np.array([whole / np.linalg.norm(whole), vectors[-1]])
        return vectors


def space_of(persona_id: int) -> VectorSpace:
    return _ask_space(persona_id).get()


def _ask_space(persona_id: int) -> sql.Pending[VectorSpace]:
    return sql.query(_SPACE_OF, lambda rows: _SPACE.first(rows) or VectorSpace(), id=persona_id)


def progress(persona_id: int) -> dict[str, Any]:
    space = space_of(persona_id)
    total, left = index.size_of(persona_id), missing(persona_id).count()
    return {
        "embedder": space.embedder,
        "width": space.width,
        "embedded": total - left,
        "total": total,
        "note": space.note,
        "error": space.error,
    }


def _has_changed(space: VectorSpace, persona_id: int) -> bool:
    try:
        return bool(space.embedder) and space.embedder != embedder_for(persona_id).name
    except AthenaError:
        return True  # so that the worker records why


def _embed_batch(persona_id: int, note: Callable[..., None]) -> int:
    embedder = embedder_for(persona_id)
    if VectorSpace.objects.get(pk=persona_id).embedder != embedder.name:
        _move_to(embedder, 0)
    # Newest first, so that what was just said does not wait behind a rebuild.
    fields = [f"entry__message__{name}" for name in ("sender_name", "text", "caption")]
    fields = ["pk", "entry__memory__text", "entry__memory__fact__occasions", *fields]
    batch = list(missing(persona_id).order_by("-pk").values_list(*fields)[:BATCH])
    if not batch:
        return 0
    if embedder.profile is None and not local_embedder.is_installed():
        local_embedder.install(lambda line: _report(line, note))
        note(note="")
    vectors = embedder.embed([_as_embedded(*row[1:]) for row in batch])
    with transaction.atomic():
        hold_off_forgetting(persona_id)
        is_rebuild = _move_to(embedder, vectors.shape[1])
        store([row[0] for row in batch], vectors)
    if is_rebuild:  # pausing here keeps an endpoint whose width flaps from being called in a tight loop
        raise AthenaError(
            phrase("The embedder's width changed to {}, so all vectors are being made again.", vectors.shape[1])
        )
    embedded.send_robust(Vector, persona_id=persona_id, entry_ids=[row[0] for row in batch])
    return len(batch)


def _as_embedded(kept: str | None, occasions: list[str] | None, speaker: str, said: str, caption: str) -> str:
    return "; ".join([kept, *(occasions or ())]) if kept else f"{speaker}: {said} {caption}".rstrip()


def _report(line: str, note: Callable[..., None]) -> None:
    logger.info(line)
    note(note=line)


@transaction.atomic
def _move_to(embedder: Embedder, width: int) -> bool:
    """Drop the vectors of the old space, and return whether there were any."""
    space = VectorSpace.objects.select_for_update().get(pk=embedder.persona_id)
    if (space.embedder, space.width) == (embedder.name, width):
        return False
    if width:
        create_index(width)
    dropped = Vector.objects.filter(persona=space.pk, embedding__isnull=False).update(embedding=None)
    if dropped:
        space.note = phrase(
            "Vectors from {} ({} wide) were replaced on {:%Y-%m-%d}.", space.embedder, space.width, timezone.now()
        )
    space.embedder, space.width = embedder.name, width
    space.save(update_fields=["embedder", "width", "note"])
    return bool(dropped)


def create_index(width: int) -> None:
    name = f"vectors_of_width_{width:d}"
    with connection.cursor() as cursor:
        cursor.execute("SELECT to_regclass(%s)", [name])
        if cursor.fetchone() == (None,):  # asking first spares the table a lock
            lock_until_commit(name)  # two builds of one index would deadlock
            cursor.execute("SET CONSTRAINTS ALL IMMEDIATE")
            cursor.execute(
                f"CREATE INDEX IF NOT EXISTS {name} ON memory_vector"
                f" USING hnsw ((embedding::halfvec({width:d})) halfvec_ip_ops) WHERE vector_dims(embedding) = {width:d}"
            )
            cursor.execute("SET CONSTRAINTS ALL DEFERRED")
