"""The operator's changes to the prompt, read from her options."""

from athena.core import storage
from athena.core.encoding import MAX_TEXT_BYTES, decode
from athena.core.phrases import phrase
from athena.mind.prompt.sections import Overrides
from personas.errors import Invalid, InvalidFile
from personas.options import Options


def read_overrides(options: Options) -> Overrides:
    whole = _read(options.prompt_file) if options.prompt_file else None
    return Overrides(frozenset(options.prompt_sections_off), options.prompt_sections, whole, options.prompt_notes)


def _read(name: str) -> str:
    path = storage.folder() / name
    # Its text can be read back through the API, so this must not be a way to reach secret.key.
    if path.suffix.lower() not in (".md", ".txt"):
        raise Invalid(phrase("Must name a .md or .txt file."), field="prompt_file")
    try:
        with path.open("rb") as file:
            return decode(file.read(MAX_TEXT_BYTES + 1), file=str(path)).strip()
    except OSError as error:
        raise InvalidFile(phrase("the prompt_file cannot be read: {}.", error.strerror), file=str(path)) from None
