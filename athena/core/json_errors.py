"""Telling a model what was wrong with the JSON that it wrote, in her language."""

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from athena.core.language import tr


def causes_of(error: ValidationError) -> list[str]:
    return [f"{'.'.join(map(str, each['loc'])) or 'JSON'}: {_cause(each)}" for each in error.errors()]


def _cause(error: ErrorDetails) -> str:
    kind, limit = error["type"], next(iter(error.get("ctx", {}).values()), "")
    if kind.endswith(("_type", "_parsing")):
        return tr("Must be a valid {}.", kind.split("_")[0].replace("model", "object"))
    causes = {
        "missing": tr("This is required."),
        "extra_forbidden": tr("There is no such key."),
        "literal_error": tr("Must be one of: {}.", str(limit).replace(" or ", ", ")),
        "string_too_short": tr("Must not be empty."),
        "string_too_long": tr("Keep at most {} characters.", limit),
        "greater_than_equal": tr("Must be at least {}.", limit),
        "less_than_equal": tr("Must be at most {}.", limit),
    }
    return causes.get(kind, f"{error['msg']}.")
