from django.conf import settings
from django.db import models


class SignInLink(models.Model):
    digest = models.CharField(max_length=64, primary_key=True)
    # None: the built-in operator, whose rights the link also restores.
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Sign-in link until {self.expires_at}"
