"""The providers of each kind of service, and what each must be told."""

from dataclasses import dataclass

from athena.core.phrases import phrase
from athena.llm.models import ServiceKind


@dataclass(frozen=True)
class ServiceProvider:
    title: str
    fields: tuple[str, ...]
    base_url: str = ""
    model: str = ""
    voices: tuple[str, ...] = ()


_OPENAI = "https://api.openai.com/v1"
_REMOTE = ("base_url", "api_key", "model", "extra_body", "price")
_COMFYUI = ServiceProvider("ComfyUI", ("base_url", "api_key", "workflow", "price"), "http://127.0.0.1:8188")
_VOICES = ("alloy", "ash", "coral", "echo", "fable", "nova", "onyx", "sage", "shimmer")

PROVIDERS: dict[str, dict[str, ServiceProvider]] = {
    ServiceKind.SEARCH: {
        "searxng": ServiceProvider("SearXNG", ("base_url",), "http://127.0.0.1:8080"),
        "brave": ServiceProvider(
            "Brave Search", ("base_url", "api_key", "price"), "https://api.search.brave.com/res/v1"
        ),
    },
    ServiceKind.SPEECH: {
        "openai": ServiceProvider(
            phrase("OpenAI-compatible"), (*_REMOTE, "voices"), _OPENAI, "gpt-4o-mini-tts", _VOICES
        ),
        "piper": ServiceProvider(phrase("Piper, on this machine"), ("voices",), voices=("en_US-ljspeech-medium",)),
    },
    ServiceKind.TRANSCRIPTION: {
        "openai": ServiceProvider(phrase("OpenAI-compatible"), _REMOTE, _OPENAI, "whisper-1"),
        "whisper": ServiceProvider(phrase("Whisper, on this machine"), ("model",), model="openai/whisper-small"),
    },
    ServiceKind.IMAGE: {
        "openai": ServiceProvider(phrase("OpenAI-compatible"), _REMOTE, _OPENAI, "gpt-image-2"),
        "comfyui": _COMFYUI,
    },
    ServiceKind.VIDEO: {"comfyui": _COMFYUI},
}
