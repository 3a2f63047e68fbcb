from django.contrib import admin
from django.contrib.auth.models import Group, User

from athena.console.admin import chats, models, personas, turns

__all__ = ["chats", "models", "personas", "turns"]

# Operators come from `athena login-link` or `athena createsuperuser`.
admin.site.unregister([Group, User])
