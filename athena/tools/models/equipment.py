"""What the operator equips her with."""

from django.contrib.postgres.fields import ArrayField
from django.db import models

from athena.core.fields import PhraseField
from athena.llm.models import ServiceKind
from athena.mind.models import Turn
from personas.models import Persona


class Service(models.Model):
    """The provider of one kind of service, such as web search. It is for every persona that has not switched it off."""

    kind = models.CharField(max_length=16, choices=ServiceKind, primary_key=True)
    provider = models.CharField(max_length=16)
    is_enabled = models.BooleanField(default=False)
    base_url = models.CharField(max_length=500, blank=True)
    encrypted_key = models.TextField(blank=True)
    model = models.CharField(max_length=200, blank=True)
    voices = ArrayField(models.CharField(max_length=100), default=list, blank=True)
    workflow = models.JSONField(default=dict, blank=True)
    extra_body = models.JSONField(default=dict, blank=True)
    price = models.FloatField(default=0, help_text="Of one call.")

    def __str__(self) -> str:
        return self.kind


class McpCatalogue(models.Model):
    """The tools that an MCP server last listed, so that neither a turn nor a page need start it to know."""

    server = models.TextField(primary_key=True)
    fingerprint = models.CharField(max_length=64)  # of its entry in mcp.json
    tools = models.JSONField(default=list)
    problem = PhraseField(blank=True)
    checked_at = models.DateTimeField(null=True)  # None: it is to be asked again

    def __str__(self) -> str:
        return self.server


class McpCredential(models.Model):
    """What the MCP SDK keeps for OAuth: a server's tokens, a registered client, or a sign-in that is under way."""

    key = models.CharField(max_length=128, primary_key=True)
    server = models.TextField(blank=True)  # whose tokens these are, if they are tokens
    encrypted_secrets = models.TextField()
    expires_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.key


class Sticker(models.Model):
    persona = models.ForeignKey(Persona, models.CASCADE, related_name="stickers")
    description = models.CharField(max_length=200)
    content = models.BinaryField()
    media_type = models.CharField(max_length=100)
    sha256 = models.CharField(max_length=64)
    vector = models.BinaryField(null=True)  # of its description, as float32
    embedder = models.TextField(blank=True)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["persona", "sha256"], name="one_of_each_sticker")]

    def __str__(self) -> str:
        return self.description


class Appearance(models.Model):
    """One version of how she looks. The latest holds."""

    persona = models.ForeignKey(Persona, models.CASCADE, related_name="appearances")
    number = models.PositiveIntegerField()
    description = models.TextField()
    reference = models.BinaryField(null=True)  # JPEG
    author = models.TextField()
    turn = models.ForeignKey(Turn, models.SET_NULL, null=True, related_name="+")  # in which she wrote its words
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["persona", "number"], name="one_appearance_per_number")]

    def __str__(self) -> str:
        return f"Appearance {self.number}"
