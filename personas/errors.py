"""The errors that every layer raises. The API, the console and the commands each show them their own way."""

from athena.core.phrases import phrase


class AthenaError(Exception):
    """A failure whose message is written for the operator and names its cause."""

    code = "error"


class Invalid(AthenaError):
    code = "invalid"

    def __init__(self, cause: str, *, field: str = "") -> None:
        super().__init__(phrase("{}: {}", field, cause) if field else cause)
        self.cause = cause
        self.field = field


class InvalidFile(Invalid):
    def __init__(self, cause: str, *, file: str, line: int | None = None) -> None:
        super().__init__(phrase("{}, line {}: {}", file, line, cause) if line else phrase("{}: {}", file, cause))
        self.problem = cause
        self.file = file
        self.line = line


class NotFound(AthenaError):
    code = "not_found"


class Conflict(AthenaError):
    code = "conflict"


class Denied(AthenaError):
    code = "permission_denied"


class OutcomeUnknown(AthenaError):
    """It may have been done, and paid for."""

    code = "outcome_unknown"
