"""REST and its schema."""

from athena.settings.environment import env

# Requests and frames a second, for each token. 0 is no limit.
ATHENA_RATE = float(env("ATHENA_RATE") or 2000)
ATHENA_CLIENT_RATE = float(env("ATHENA_CLIENT_RATE") or 50)
DATA_UPLOAD_MAX_MEMORY_SIZE = 16 * 1024 * 1024

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["athena.api.access.BearerToken"],
    "DEFAULT_PERMISSION_CLASSES": ["athena.api.access.HasScope"],
    "DEFAULT_PARSER_CLASSES": ["athena.api.parsers.BoundedJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "athena.api.parsers.NewestFirst",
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
