LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"level": "ERROR", "handlers": []},
        "discord.client": {"level": "CRITICAL"},  # a traceback for each try to reconnect
        "huggingface_hub": {"level": "ERROR"},
        "mcp": {"level": "CRITICAL"},  # it quotes addresses and results; failures are in the trace
        "trafilatura": {"level": "CRITICAL"},
        "memory": {"level": "INFO"},
        "psycopg.pool": {"level": "ERROR"},
    },
}
