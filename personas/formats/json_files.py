"""JSON that a person saved."""

import json
from typing import Any

from personas.errors import Invalid, InvalidFile
from personas.text import parse_json


def load(text: str, *, file: str, first_line: int = 1) -> Any:
    try:
        return parse_json(text)
    except Invalid as error:
        if isinstance(cause := error.__context__, json.JSONDecodeError):
            raise InvalidFile(f"not valid JSON: {cause.msg}.", file=file, line=first_line + cause.lineno - 1) from None
        raise InvalidFile(str(error), file=file) from None
