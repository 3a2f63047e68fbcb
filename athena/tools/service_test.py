"""A connection test. It makes nothing."""

from athena.core.phrases import phrase
from athena.tools.models import Service
from athena.tools.services.service_client import ServiceFailed, request
from athena.tools.voice import piper, whisper
from athena.tools.web import search_engines


def probe(service: Service) -> None:
    """A local engine fetches its model."""
    if service.provider == "openai":
        request(service, "GET", "/models", seconds=15)
    elif service.provider == "comfyui":
        known = request(service, "GET", "/object_info", seconds=30).at()
        if missing := sorted({node["class_type"] for node in service.workflow.values()} - set(known)):
            raise ServiceFailed(phrase("ComfyUI lacks these nodes of the workflow: {}.", ", ".join(missing)))
    elif service.provider == "piper":
        for voice in service.voices:
            piper.model_of(voice)
    elif service.provider == "whisper":
        whisper.installed(service.model)
    else:
        search_engines.search(service, "test")
