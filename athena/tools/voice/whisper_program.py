"""Prints what the sound on its standard input says. Its one argument is the model's folder."""

import io
import sys

LONGEST_SECONDS = 180
_RATE = 16_000


def main(folder: str) -> None:
    import av
    import numpy as np
    from faster_whisper import WhisperModel

    resampler, pieces, length = av.AudioResampler("flt", "mono", _RATE), [], 0
    with av.open(io.BytesIO(sys.stdin.buffer.read()), "r") as sound:
        for frame in sound.decode(audio=0):  # only so far: a small file can hold hours
            pieces += [each.to_ndarray()[0] for each in resampler.resample(frame)]
            if (length := length + frame.samples * _RATE // frame.rate) > LONGEST_SECONDS * _RATE:
                break
    # Without the filter for speech, Whisper makes up words for silence.
    segments, _ = WhisperModel(folder, "cpu", compute_type="int8").transcribe(np.concatenate(pieces), vad_filter=True)
    sys.stdout.buffer.write("".join(each.text for each in segments).strip().encode())


if __name__ == "__main__":
    main(sys.argv[1])
