"""Logs go to stderr, as plain lines or as JSON."""

from athena.settings.environment import env

ATHENA_LOG_FORMAT = env("ATHENA_LOG_FORMAT") or "plain"
if ATHENA_LOG_FORMAT not in ("plain", "json"):
    raise ValueError("ATHENA_LOG_FORMAT must be plain or json.")

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"},
        "json": {"()": "athena.core.logs.JsonLines"},
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": ATHENA_LOG_FORMAT}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "athena.launch": {"level": "INFO"},
        "athena.turns": {"level": "INFO" if ATHENA_LOG_FORMAT == "json" else "WARNING"},
        "django": {"level": "ERROR", "handlers": []},
        "discord.client": {"level": "CRITICAL"},  # a traceback for each try to reconnect
        "huggingface_hub": {"level": "ERROR"},
        "mcp": {"level": "CRITICAL"},  # it quotes addresses and results; failures are in the trace
        "trafilatura": {"level": "CRITICAL"},
        "memory": {"level": "INFO"},
        "psycopg.pool": {"level": "ERROR"},
    },
}
