"""PostgreSQL, Redis and the queues."""

from typing import Any

from psycopg.conninfo import conninfo_to_dict

from athena.settings.environment import env, home, installation


def _database(url: str) -> dict[str, Any]:
    """Read by libpq, so that every URL that works for psql works here."""
    options: dict[str, Any] = conninfo_to_dict(url)
    names = {"NAME": "dbname", "USER": "user", "PASSWORD": "password", "HOST": "host", "PORT": "port"}
    place = {ours: options.pop(theirs, "") for ours, theirs in names.items()}
    options["pool"] = {"min_size": 1, "max_size": 10, "max_idle": 60, "timeout": 20}
    # For athena/core/sql.py. Each statement is planned once on a connection, and not six times.
    options["options"] = f"{options.get('options', '')} -c plan_cache_mode=force_generic_plan".strip()
    return {"ENGINE": "athena.core.postgres", "OPTIONS": options, **place}


DATABASES = {"default": _database(env("DATABASE_URL") or home.database_url)}

REDIS_URL = env("REDIS_URL") or home.redis_url
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.redis.RedisCache",
        "LOCATION": REDIS_URL,
        "KEY_PREFIX": installation,
        "OPTIONS": {"socket_connect_timeout": 2},
    }
}
CHANNEL_LAYERS = {
    "default": {
        # Publish/subscribe keeps no state in Redis, so emptying it does not deafen open sockets.
        "BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer",
        "CONFIG": {"hosts": [{"address": REDIS_URL, "socket_timeout": 30}], "prefix": installation},
    }
}

CELERY_BROKER_URL = REDIS_URL.replace("unix://", "redis+socket://")
# A task is only a hint, and a sweep makes up for a lost one, so Redis need not track which were acknowledged.
CELERY_BROKER_TRANSPORT_OPTIONS = {"global_keyprefix": f"{installation}:", "max_retries": 0, "ack_emulation": False}
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_DEFAULT_QUEUE = "turns"
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = True  # none is acknowledged late; unset, Celery warns
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_TASK_ROUTES = {"memory.tasks.*": {"queue": "background"}}
