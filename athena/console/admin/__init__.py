from django.contrib import admin
from django.contrib.auth.models import Group, User

from athena.console.admin import chats, growth, memories, models, personas, turns

__all__ = ["chats", "growth", "memories", "models", "personas", "turns"]

# Operators come from `athena login-link` or `athena createsuperuser`.
admin.site.unregister([Group, User])
