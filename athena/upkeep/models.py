from django.db import models


class BundledPersona(models.Model):
    """Marks a bundled persona as installed, so that one the operator deleted does not come back."""

    slug = models.SlugField(primary_key=True)

    def __str__(self) -> str:
        return self.slug
