"""Columns that keep a phrase's template and values. To migrations they are the plain fields that they extend."""

from typing import Any

from django.db import models

from athena.core.phrases import decoded, encoded


class PhraseField(models.TextField):
    def from_db_value(self, value: Any, *_: Any) -> Any:
        return decoded(value)

    def get_prep_value(self, value: Any) -> Any:
        return encoded(super().get_prep_value(value))

    def deconstruct(self) -> Any:
        name, _, arguments, options = super().deconstruct()
        return name, "django.db.models.TextField", arguments, options


class PhraseJSONField(models.JSONField):
    def from_db_value(self, value: Any, expression: Any, connection: Any) -> Any:
        return decoded(super().from_db_value(value, expression, connection))

    def get_prep_value(self, value: Any) -> Any:
        return encoded(super().get_prep_value(value))

    def deconstruct(self) -> Any:
        name, _, arguments, options = super().deconstruct()
        return name, "django.db.models.JSONField", arguments, options
