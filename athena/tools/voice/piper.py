import io
import logging
import re
import tempfile
from pathlib import Path

from athena.core import storage
from athena.tools.services.service_client import ServiceFailed
from athena.tools.voice import programs

VOICES = "rhasspy/piper-voices"
logger = logging.getLogger(__name__)


def model_of(voice: str) -> Path:
    """The operator's own in voices/, or else one from the hub, such as en_US-ljspeech-medium."""
    from athena.llm import hub

    programs.require("piper")
    if re.fullmatch(r"[\w-]+", voice) and (own := storage.folder() / "voices" / f"{voice}.onnx").exists():
        return own
    if not (parts := re.fullmatch(r"(([a-z]+)_[A-Z]+)-(\w+)-(\w+)", voice)):
        raise ServiceFailed(f"{voice!r} is neither a Piper voice's name nor a file in the folder voices.")
    path = f"{parts[2]}/{parts[1]}/{parts[3]}/{parts[4]}/{voice}.onnx"
    hub.fetch(VOICES, f"{path}.json", logger.info)  # it lands beside the model, where Piper looks
    return hub.fetch(VOICES, path, logger.info)


def speak(voice: str, text: str) -> bytes:
    """As MP3, which every platform that takes voice plays."""
    import av

    model = model_of(voice)
    with tempfile.NamedTemporaryFile(suffix=".wav") as wave:
        programs.run("-X", "utf8", "-m", "piper", "-m", model, "-f", wave.name, given=" ".join(text.split()).encode())
        try:
            with av.open(wave.name) as source, av.open(written := io.BytesIO(), "w", format="mp3") as target:
                stream = target.add_stream("mp3", rate=source.streams.audio[0].rate, layout="mono")
                for frame in [*source.decode(audio=0), None]:
                    target.mux(stream.encode(frame))
        except av.FFmpegError:
            raise ServiceFailed("Piper made no sound of it.") from None
    return written.getvalue()
