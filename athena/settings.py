"""Django's settings, from the environment. Options that change while Athena runs are in personas/options.py."""

import hashlib
import os
import warnings
from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
from psycopg.conninfo import conninfo_to_dict

from athena.console.appearance import UNFOLD as UNFOLD
from athena.home import Home


def _env(name: str) -> str:
    return os.environ.get(name, "").strip()


def _env_list(name: str) -> list[str]:
    return _env(name).replace(",", " ").split()


def _database(url: str) -> dict[str, Any]:
    """Read by libpq, so that every URL that works for psql works here."""
    options: dict[str, Any] = conninfo_to_dict(url)
    names = {"NAME": "dbname", "USER": "user", "PASSWORD": "password", "HOST": "host", "PORT": "port"}
    place = {ours: options.pop(theirs, "") for ours, theirs in names.items()}
    options["pool"] = {"min_size": 1, "max_size": 20, "timeout": 20}
    return {"ENGINE": "django.db.backends.postgresql", "CONN_HEALTH_CHECKS": True, "OPTIONS": options, **place}


django_stubs_ext.monkeypatch()
_home = Home.from_environment()

ATHENA_HOME = _home.path
ATHENA_CACHE = _home.cache
ATHENA_SAFETY_FILE = Path(_env("ATHENA_SAFETY_FILE") or ATHENA_HOME / "safety.yaml").expanduser().absolute()
ATHENA_PUBLIC_URL = _env("ATHENA_PUBLIC_URL").rstrip("/")

# A key alone is often set for other programs, so it does not choose a paid endpoint.
_base_url, _model = _env("OPENAI_BASE_URL"), _env("ATHENA_MODEL")
_endpoint: dict[str, Any] = {
    "base_url": _base_url or "https://api.openai.com/v1",
    "api_key": _env("OPENAI_API_KEY"),
    "model": _model,
    "context_window": int(_env("ATHENA_CONTEXT_WINDOW") or 0),
}
ATHENA_ENVIRONMENT_ENDPOINT: dict[str, Any] | None = _endpoint if _base_url or _model else None

SECRET_KEY = _env("ATHENA_SECRET_KEY") or _home.secret_key()
_installation = hashlib.sha256(f"installation {SECRET_KEY}".encode()).hexdigest()[:8]

DEBUG = False
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *_env_list("ATHENA_ALLOWED_HOSTS")]
CSRF_TRUSTED_ORIGINS = _env_list("ATHENA_ALLOWED_ORIGINS")
if ATHENA_PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(ATHENA_PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS.append(ATHENA_PUBLIC_URL)
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = ATHENA_PUBLIC_URL.startswith("https:")
# Browsers share cookies between ports, so two installations on one machine would sign each other out.
SESSION_COOKIE_NAME = f"athena_session_{_installation}"
DATA_UPLOAD_MAX_MEMORY_SIZE = 16 * 1024 * 1024

INSTALLED_APPS = [
    "unfold",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.contrib.postgres",
    "django.forms",
    "axes",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "personas",
    "channels_app",
    "memory",
    "athena.safety",
    "athena.mind",
    "athena.tools",
    "athena.upkeep",
    "athena.console",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "athena.console.middleware.ConsoleMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "athena.urls"
LOGIN_URL = "admin:login"
LOGOUT_REDIRECT_URL = "admin:login"
CSRF_FAILURE_VIEW = "athena.console.signing_in.stale_form"
LOGIN_REDIRECT_URL = "admin:index"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"} for name in ("MinimumLength", "CommonPassword")
]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=10)
AXES_LOCKOUT_PARAMETERS = ["username", "ip_address"]
AXES_LOCKOUT_CALLABLE = "athena.console.signing_in.locked_out"
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_ENABLE_ADMIN = False
AXES_DISABLE_ACCESS_LOG = True

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600
TIME_ZONE = "UTC"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# templates/ and static/ are at the top of a checkout, and inside the package once installed from a wheel.
_package = Path(__file__).resolve().parent
_assets = _package if (_package / "templates").is_dir() else _package.parent
TEMPLATES_DIR = _assets / "templates"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [TEMPLATES_DIR],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": [
                "django.templatetags.i18n",
                "django.templatetags.static",
                "athena.console.templatetags.console",
            ],
        },
    }
]
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"
LOCALE_PATHS = [_package / "console" / "locale"]
STATIC_URL = "/static/"
STATICFILES_DIRS = [_assets / "static"]
WHITENOISE_USE_FINDERS = True
warnings.filterwarnings("ignore", "StreamingHttpResponse must consume synchronous")  # WhiteNoise's small files

DATABASES = {"default": _database(_env("DATABASE_URL") or _home.database_url)}

REDIS_URL = _env("REDIS_URL") or _home.redis_url
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.redis.RedisCache",
        "LOCATION": REDIS_URL,
        "KEY_PREFIX": _installation,
        "OPTIONS": {"socket_connect_timeout": 2},
    }
}
CHANNEL_LAYERS = {
    "default": {
        # Publish/subscribe keeps no state in Redis, so emptying it does not deafen open sockets.
        "BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer",
        "CONFIG": {"hosts": [{"address": REDIS_URL, "socket_timeout": 30}], "prefix": _installation},
    }
}

CELERY_BROKER_URL = REDIS_URL.replace("unix://", "redis+socket://")
CELERY_BROKER_TRANSPORT_OPTIONS = {"global_keyprefix": f"{_installation}:", "max_retries": 0}
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_DEFAULT_QUEUE = "turns"
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_BEAT_SCHEDULER = "celery.beat:Scheduler"  # in memory: what is due is in PostgreSQL
CELERY_BEAT_SCHEDULE = {
    task: {"task": task, "schedule": 2, "options": {"expires": 10}}
    for task in (f"{app}.tasks.sweep_up" for app in ("athena.mind", "athena.tools", "athena.upkeep", "memory"))
}
CELERY_TASK_ROUTES = {"memory.tasks.*": {"queue": "background"}}

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["athena.api.access.BearerToken"],
    "DEFAULT_PERMISSION_CLASSES": ["athena.api.access.HasScope"],
    "DEFAULT_PARSER_CLASSES": ["athena.api.parsing.BoundedJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "athena.api.parsing.NewestFirst",
    "DEFAULT_SCHEMA_CLASS": "athena.api.schema.SchemaWithErrors",
    "EXCEPTION_HANDLER": "athena.api.errors.handle",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Athena",
    "DESCRIPTION": "Personas who live in group chats and private chats. Make a token with `athena token NAME`.",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_AUTHENTICATION": [],
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": [],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
}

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
