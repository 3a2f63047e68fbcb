"""Transcribing voice messages when a turn is about to read them, so that one which she ignores costs nothing."""

from django.db.models import Q

from athena.core.text import storable
from athena.mind.context.attachments import MESSAGES_LOOKED_AT
from athena.mind.registry import Scene
from athena.tools.models import Service
from athena.tools.services.service_client import counted, request
from athena.tools.voice import whisper
from channels_app import media
from channels_app.models import Attachment, Message
from memory.amendments import amending
from personas.errors import AthenaError

MOST_IN_A_TURN = 4


def transcribe_for(scene: Scene, service: Service) -> None:
    woke_her = Message.objects.filter(stimuli__turn=scene.turn)
    recent = Q(channel=scene.channel, position__gt=scene.turn.position - MESSAGES_LOOKED_AT)
    messages = Message.objects.filter(recent).values("pk").union(woke_her.values("pk"), woke_her.values("reply_to"))
    unheard = Attachment.objects.filter(
        message__in=messages, kind=Attachment.Kind.VOICE, is_transcribed=False, problem=""
    )
    for attachment in list(
        unheard.exclude(content=None).exclude(message__sender=None).order_by("-pk")[:MOST_IN_A_TURN]
    ):
        try:
            with counted(service, scene.persona.pk, scene.channel):
                words = _words_in(service, attachment)
        except AthenaError as error:
            Attachment.objects.filter(pk=attachment.pk).update(problem=storable(str(error)))
        else:
            _write_down(scene, attachment, words)


def _words_in(service: Service, attachment: Attachment) -> str:
    sound = bytes(attachment.content or b"")
    if service.provider == "whisper":
        return whisper.transcribe(service.model, sound)
    file = (media.file_name("voice", attachment.media_type), sound, attachment.media_type)
    fields = service.extra_body | {"model": service.model}
    return str(request(service, "POST", "/audio/transcriptions", data=fields, files={"file": file}).at("text"))


def _write_down(scene: Scene, attachment: Attachment, words: str) -> None:
    """As the message's own text, so that it is recalled, summarised and forgotten like any other."""
    assert scene.channel is not None
    with amending(scene.channel, pk=attachment.message_id) as message:
        if message and message.attachments.filter(pk=attachment.pk, is_transcribed=False).update(is_transcribed=True):
            message.text = f"{message.text}\n{words}".strip()
