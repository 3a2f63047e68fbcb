"""`/ws/events/`: everything that happens, for operators."""

import json
from collections import defaultdict
from typing import Any

from channels.generic.websocket import AsyncWebsocketConsumer
from django.db.models import QuerySet
from rest_framework import serializers

from athena.api.adapters import AttentionSerializer
from athena.api.connections import ConnectionSerializer
from athena.api.operations import OperationSerializer
from athena.api.serializers import Serializer
from athena.api.sockets import chat_session
from athena.api.turns import ConfirmationSerializer, DeliveryStateSerializer
from athena.core.database import in_database
from athena.mind.models import Turn
from athena.safety.models import Confirmation
from athena.tools.models import DelegatedTask, Work
from athena.upkeep.models import Operation
from channels_app import events, live
from channels_app.events import Kind
from channels_app.models import Connection, Delivery, Event, Message, Token
from personas.errors import AthenaError, Denied
from personas.models import Persona

Frame = dict[str, Any]


class HeardMessage(serializers.ModelSerializer[Message]):
    id = serializers.CharField(source="external_id")
    channel = serializers.CharField(source="channel.key")
    from_persona = serializers.BooleanField(source="is_hers")
    sender = serializers.CharField(source="sender_name")
    attention = AttentionSerializer(allow_null=True, default=None)

    class Meta:
        model = Message
        fields = ["id", "channel", "from_persona", "sender", "text", "time", "attention"]


class TurnState(serializers.ModelSerializer[Turn]):
    channel = serializers.CharField(source="channel.key", allow_null=True, default=None)

    class Meta:
        model = Turn
        fields = ["id", "channel", "state", "error"]


class ConnectionState(ConnectionSerializer):
    class Meta(ConnectionSerializer.Meta):
        fields = ["id", "adapter", "platform", "state", "detail"]  # not its QR code, which signs in whoever scans it


class JobState(Serializer):
    id = serializers.IntegerField()
    state = serializers.CharField()
    error = serializers.CharField()


_MESSAGES = Message.objects.select_related("channel", "attention")
_SUBJECTS: dict[str, tuple[QuerySet[Any], Any]] = {
    Kind.MESSAGE: (_MESSAGES, HeardMessage),
    Kind.ATTENTION: (_MESSAGES, HeardMessage),
    Kind.TURN: (Turn.objects.select_related("channel"), TurnState),
    Kind.DELIVERY: (Delivery.objects.all(), DeliveryStateSerializer),
    Kind.CONFIRMATION: (Confirmation.objects.select_related("persona", "channel"), ConfirmationSerializer),
    Kind.CONNECTION: (Connection.objects.select_related("persona"), ConnectionState),
    Kind.TASK: (DelegatedTask.objects.defer("report"), JobState),
    Kind.WORK: (Work.objects.defer("content"), JobState),
    Kind.OPERATION: (Operation.objects.select_related("persona").defer("request"), OperationSerializer),
}


class EventsConsumer(AsyncWebsocketConsumer):
    groups = [live.EVENTS]
    seq: int

    async def connect(self) -> None:
        try:
            self.seq, has_gap = await in_database(_start)(self.scope)
        except (AthenaError, ValueError):
            await self.close()
            return
        await self.accept()
        if has_gap:
            await self._send({"type": "gap", "after": self.seq})
        await self.events_stored({})
        await self._send({"type": "ready", "after": self.seq})

    async def events_stored(self, event: dict[str, Any]) -> None:
        while True:
            before = self.seq
            try:
                self.seq, frames = await in_database(_frames_after)(self.scope, self.seq)
            except Denied:
                await self.close()
                return
            for frame in frames:
                await self._send(frame)
            if self.seq - before < chat_session.REPLAY_PAGE:
                return

    async def _send(self, frame: Frame) -> None:
        await self.send(text_data=json.dumps(frame, ensure_ascii=False))


def _personas_in_reach(scope: Any) -> dict[int, str]:
    """Asked for each batch, so that a revoked token stops hearing."""
    access = chat_session.access_of(scope, only_looks=True)
    if access.scope != Token.Scope.OPERATOR:
        raise Denied("Events are for operators.")
    personas = Persona.objects.filter(pk=access.persona.pk) if access.persona else Persona.objects.all()
    return dict(personas.values_list("pk", "slug"))


def _start(scope: Any) -> tuple[int, bool]:
    """Where to begin, and whether the client has missed events that are no longer kept."""
    _personas_in_reach(scope)
    asked, (first, last) = chat_session.asked_after(scope), events.span()
    return (last, False) if asked is None else (min(max(asked, first), last), not first <= asked <= last)


def _frames_after(scope: Any, seq: int) -> tuple[int, list[Frame]]:
    slugs, batch = _personas_in_reach(scope), events.after(seq, limit=chat_session.REPLAY_PAGE)
    theirs = [event for event in batch if event.persona_id in slugs]
    subjects = _subjects_of(theirs)
    frames = [
        {"type": event.kind, "seq": event.seq, "persona": slugs[event.persona_id], "data": data}
        for event in theirs
        if (data := subjects.get((event.kind, event.subject)) if event.subject else {}) is not None
    ]
    return max((event.seq or 0 for event in batch), default=seq), frames


def _subjects_of(batch: list[Event]) -> dict[tuple[str, str], Any]:
    """As they are now. One that has been forgotten is not found, and its event is left out."""
    wanted = defaultdict(list)
    for event in batch:
        wanted[event.kind].append(event.subject)
    return {
        (kind, str(row.pk)): serializer(row).data
        for kind, (rows, serializer) in _SUBJECTS.items()
        for row in rows.filter(pk__in=wanted[kind])
    }
