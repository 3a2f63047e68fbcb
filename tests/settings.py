"""The product's settings, aimed at a throwaway home so that no test can reach real data or a real model."""

import importlib
import os
import tempfile

from athena.home import Home

for name in list(os.environ):
    if name.startswith(("ATHENA_", "OPENAI_", "DATABASE_URL", "REDIS_URL")) and name != "ATHENA_CACHE":
        del os.environ[name]
os.environ["TZ"] = "UTC"
os.environ["ATHENA_TURN_WORKERS"] = "1"  # tests that kill the turn worker expect one
os.environ["ATHENA_HOME"] = tempfile.mkdtemp(prefix="athena-tests-")
Home.from_environment().prepare()

globals().update(
    {name: value for name, value in vars(importlib.import_module("athena.settings")).items() if name.isupper()}
)

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]  # the real one is slow on purpose
WHITENOISE_AUTOREFRESH = True  # or every new test client lists all the static files
globals()["DATABASES"]["default"]["TEST"] = {"TEMPLATE": "athena"}  # already migrated: see `embedded_servers`
