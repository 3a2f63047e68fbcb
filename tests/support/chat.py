"""Talking to her in this process: the real services and model client, with the test playing Celery's worker."""

from itertools import count

from athena.mind import ingest
from athena.mind.turn import runner
from channels_app import chats, outbox, people
from channels_app.inbox import Incoming
from channels_app.keys import parse_key
from channels_app.models import Token
from channels_app.tokens import Access

OPERATOR = Access("tests", Token.Scope.OPERATOR)
_ids = count()


class Chat:
    def __init__(self, persona, key, kind, sender="ann"):
        self.persona, self.key, self.kind, self.sender = persona, parse_key(key, field="channel"), kind, sender

    @property
    def channel(self):
        return chats.get_channel(self.persona, self.key)

    def post(self, text, *, by=None, name=None, id=None, **fields):
        sender = by or self.sender
        incoming = Incoming(self.key, self.kind, id or f"m{next(_ids)}", sender, name or sender.title(), text, **fields)
        return ingest.receive(self.persona, incoming)[0]

    def work(self):
        runner.run_lane(self.persona.pk, self.channel.pk)

    def deliver(self, status="delivered"):
        """Claim her waiting replies as an adapter would, and return their texts."""
        claimed = outbox.claim(platform=self.key.platform, persona_id=self.persona.pk)
        for delivery in claimed:
            outbox.record_receipt(access=OPERATOR, delivery_id=str(delivery.pk), status=status)
        return [delivery.message.text for delivery in claimed]

    def say(self, text, **options):
        self.post(text, **options)
        self.work()
        return self.deliver()

    def give_role(self, sender, role):
        people.set_role(persona=self.persona, key=self.key._replace(id=sender), role=role)
