"""Words to sound, in one of the speech service's voices."""

from athena.core import pictures
from athena.core.language import tr
from athena.llm.models import ServiceKind
from athena.tools.models import Service
from athena.tools.services.catalogue import stored
from athena.tools.services.service_client import ServiceFailed, counted, request
from athena.tools.voice import piper
from channels_app import media
from channels_app.models import Attachment, Channel
from personas.config import options_for
from personas.errors import Conflict, Invalid
from personas.models import Persona
from personas.options import Options

LONGEST = 1000


def voice_of(service: Service, options: Options) -> str:
    return options.voice if options.voice in service.voices else service.voices[0]


def check_voice(service: Service, voice: str) -> str:
    if voice not in service.voices:
        raise Invalid(tr("The voices are: {}.", ", ".join(service.voices)), field="voice")
    return voice


def spoken(service: Service, voice: str, text: str, *, persona_id: int, channel: Channel | None = None) -> Attachment:
    with counted(service, persona_id, channel):
        if service.provider == "piper":
            sound = piper.speak(voice, text)
        else:
            body = (
                {"response_format": "mp3"}
                | service.extra_body
                | {"model": service.model, "voice": voice, "input": text}
            )
            sound = request(service, "POST", "/audio/speech", json=body, most=pictures.MAX_BYTES).content
    try:
        return Attachment(
            kind=Attachment.Kind.VOICE, content=sound, media_type=media.sound_type(sound), is_transcribed=True
        )
    except Invalid:
        raise ServiceFailed("The speech service's answer is not a sound.") from None


def sample(persona: Persona, text: str, voice: str = "") -> Attachment:
    service = stored(ServiceKind.SPEECH)
    if not service.is_enabled:
        raise Conflict(tr("The speech service is off."))
    voice = check_voice(service, voice) if voice else voice_of(service, options_for(persona.pk))
    return spoken(service, voice, text, persona_id=persona.pk)
