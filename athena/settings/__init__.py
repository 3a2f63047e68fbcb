"""Django's settings, from the environment. Options that change while Athena runs are in personas/options.py."""

import django_stubs_ext

from athena.settings.api import *  # noqa: F403
from athena.settings.environment import *  # noqa: F403
from athena.settings.logs import *  # noqa: F403
from athena.settings.stores import *  # noqa: F403
from athena.settings.web import *  # noqa: F403

django_stubs_ext.monkeypatch()

DEBUG = False
TIME_ZONE = "UTC"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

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
    "athena.llm",
    "channels_app",
    "memory",
    "athena.safety",
    "athena.mind",
    "athena.tools",
    "athena.upkeep",
    "athena.console",
]
