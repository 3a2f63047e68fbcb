"""Hosts, HTTPS, sign-in, languages, templates and static files."""

import ipaddress
import warnings
from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit

from athena.settings.environment import ATHENA_PUBLIC_URL, env, env_list, installation

ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env_list("ATHENA_ALLOWED_HOSTS")]
CSRF_TRUSTED_ORIGINS = env_list("ATHENA_ALLOWED_ORIGINS")
if ATHENA_PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(ATHENA_PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS.append(ATHENA_PUBLIC_URL)

ATHENA_TRUSTED_PROXIES = env_list("ATHENA_TRUSTED_PROXIES") or (["127.0.0.1", "::1"] if ATHENA_PUBLIC_URL else [])
try:
    ATHENA_TRUSTED_PROXIES = [str(ipaddress.ip_network(each, strict=False)) for each in ATHENA_TRUSTED_PROXIES]
except ValueError:
    raise ValueError("ATHENA_TRUSTED_PROXIES must be addresses or networks, such as 10.0.0.0/24.") from None

SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = ATHENA_PUBLIC_URL.startswith("https:")
SECURE_SSL_HOST = urlsplit(ATHENA_PUBLIC_URL).netloc or None
# Adapters, probes and Prometheus may call a web process directly, on a private network.
SECURE_REDIRECT_EXEMPT = [r"^api/", r"^v1/", r"^healthz$", r"^metrics$"]
if not (_hsts := env("ATHENA_HSTS_SECONDS") or str(30 * 24 * 3600)).isdecimal():
    raise ValueError("ATHENA_HSTS_SECONDS must be a number of seconds.")
SECURE_HSTS_SECONDS = int(_hsts) if SECURE_SSL_REDIRECT else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
# Browsers share cookies between ports, so two installations on one machine would sign each other out.
SESSION_COOKIE_NAME = f"athena_session_{installation}"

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
    "athena.api.audit.AuditMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "athena.urls"
LOGIN_URL = "admin:login"
LOGOUT_REDIRECT_URL = "admin:login"
CSRF_FAILURE_VIEW = "athena.console.sign_in.stale_form"
LOGIN_REDIRECT_URL = "admin:index"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"} for name in ("MinimumLength", "CommonPassword")
]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=10)
AXES_LOCKOUT_PARAMETERS = ["username", "ip_address"]
AXES_LOCKOUT_CALLABLE = "athena.console.sign_in.locked_out"
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_ENABLE_ADMIN = False
AXES_DISABLE_ACCESS_LOG = True

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600

# templates/ and static/ are at the top of a checkout, and inside the package once installed from a wheel.
_package = Path(__file__).resolve().parents[1]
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


UNFOLD = {
    "SITE_TITLE": "Athena",
    "SITE_HEADER": "Athena",
    "SITE_URL": None,
    "SITE_FAVICONS": [{"rel": "icon", "type": "image/svg+xml", "href": "/static/console/icon.svg"}],
    "SHOW_VIEW_ON_SITE": False,
    "SHOW_HISTORY": False,
    "STYLES": [f"/static/console/{sheet}.css" for sheet in ("shell", "parts", "pages")],
    "GLOBAL_CALLBACK": "athena.console.navigation.shell",
}
