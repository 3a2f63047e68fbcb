"""django-unfold's settings. The settings module imports this, so it may not import models."""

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
