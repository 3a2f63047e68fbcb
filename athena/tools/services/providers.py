"""Who can do each errand, and what each must be told."""

from dataclasses import dataclass

from personas.llm.models import Errand


@dataclass(frozen=True)
class Provider:
    title: str
    fields: tuple[str, ...]
    base_url: str = ""
    model: str = ""
    voices: tuple[str, ...] = ()


_OPENAI = "https://api.openai.com/v1"
_REMOTE = ("base_url", "api_key", "model", "extra_body", "price")
_COMFYUI = Provider("ComfyUI", ("base_url", "api_key", "workflow", "price"), "http://127.0.0.1:8188")
_VOICES = ("alloy", "ash", "coral", "echo", "fable", "nova", "onyx", "sage", "shimmer")

PROVIDERS: dict[str, dict[str, Provider]] = {
    Errand.SEARCH: {
        "searxng": Provider("SearXNG", ("base_url",), "http://127.0.0.1:8080"),
        "brave": Provider("Brave Search", ("base_url", "api_key", "price"), "https://api.search.brave.com/res/v1"),
    },
    Errand.SPEECH: {
        "openai": Provider("OpenAI-compatible", (*_REMOTE, "voices"), _OPENAI, "gpt-4o-mini-tts", _VOICES),
        "piper": Provider("Piper, on this machine", ("voices",), voices=("en_US-ljspeech-medium",)),
    },
    Errand.TRANSCRIPTION: {
        "openai": Provider("OpenAI-compatible", _REMOTE, _OPENAI, "whisper-1"),
        "whisper": Provider("Whisper, on this machine", ("model",), model="openai/whisper-small"),
    },
    Errand.IMAGE: {"openai": Provider("OpenAI-compatible", _REMOTE, _OPENAI, "gpt-image-2"), "comfyui": _COMFYUI},
    Errand.VIDEO: {"comfyui": _COMFYUI},
}
