import uuid
from datetime import UTC, datetime

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q, Value
from django.db.models.functions import Concat
from django.utils.translation import gettext_lazy as _

from athena.core.fields import PhraseField
from athena.core.phrases import phrase
from athena.llm.models import Endpoint
from channels_app.keys import MAX_ID, Key
from personas.models import Persona

FOR_EVER = datetime(9000, 1, 1, tzinfo=UTC)


class Role(models.TextChoices):
    GUEST = "guest", _("Guest")
    TRUSTED = "trusted", _("Trusted")
    OWNER = "owner", _("Owner")

    @property
    def rank(self) -> int:
        return list(Role).index(self)


class Transport(models.TextChoices):
    OUTBOX = "outbox"
    SOCKET = "socket"
    CONNECTION = "connection"


class Channel(models.Model):
    class Kind(models.TextChoices):
        GROUP = "group", _("Group")
        PRIVATE = "private", _("Private chat")

    class Privacy(models.TextChoices):
        MEMBERS = "members", _("Members: what is said here stays here and with its members")
        OPEN = "open", _("Open: she may bring it up anywhere")

    class Dial(models.TextChoices):
        ADDRESSED = "addressed", _("Only when addressed: by a mention, a quote or her name")
        ATTENTIVE = "attentive", _("Attentive: also when a message is probably meant for her")
        SOCIABLE = "sociable", _("Sociable: also joins in on her interests")
        CHATTY = "chatty", _("Chatty: does both more readily")

    persona = models.ForeignKey(Persona, models.CASCADE, related_name="channels")
    platform = models.CharField(max_length=80)
    external_id = models.CharField("id on the platform", max_length=MAX_ID)
    kind = models.CharField(max_length=8, choices=Kind)
    privacy = models.CharField(max_length=8, choices=Privacy, default=Privacy.MEMBERS, help_text="For groups only.")
    dial = models.CharField(max_length=12, choices=Dial, default=Dial.SOCIABLE, help_text="For groups only.")
    name = models.TextField(blank=True)
    topic = models.TextField(blank=True)
    time_zone = models.CharField(max_length=64, blank=True, help_text="Such as Asia/Shanghai. Empty means the default.")
    # Replies leave the way that the latest message came in.
    transport = models.CharField(max_length=12, choices=Transport, default=Transport.OUTBOX)
    is_turn_based = models.BooleanField(
        default=False, help_text="Its client sends a whole message, and takes one reply."
    )
    abilities = ArrayField(
        models.CharField(max_length=16), null=True, help_text="What its REST adapter or socket says that it can do."
    )
    options = models.JSONField(default=dict, db_default={}, help_text="Those that it does not inherit.")
    endpoint = models.ForeignKey(
        Endpoint, models.PROTECT, null=True, blank=True, related_name="+", help_text="For replies. Null inherits."
    )
    quiet_until = models.DateTimeField(null=True, help_text="She was told /quiet.")
    muted_until = models.DateTimeField(null=True, help_text="The group does not let her write.")
    last_position = models.PositiveBigIntegerField(default=0)
    last_message_at = models.DateTimeField(null=True, blank=True)
    # Of the latest message from a person, and how often she has written first since then.
    last_heard_at = models.DateTimeField(null=True)
    last_heard_position = models.PositiveBigIntegerField(default=0, db_default=0)
    unanswered = models.PositiveSmallIntegerField(default=0, db_default=0)
    approached_at = models.DateTimeField(null=True)
    roused_until = models.DateTimeField(null=True, help_text="She answers here, although she is asleep.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["persona", "platform", "external_id"], name="one_channel_per_key")
        ]

    def __str__(self) -> str:
        return self.name or str(self.key)

    @property
    def key(self) -> Key:
        return Key(self.platform, self.external_id)

    def is_muted(self, now: datetime) -> bool:
        return self.muted_until is not None and now < self.muted_until

    def why_silent(self, now: datetime) -> str:
        """Empty if she may speak here."""
        if self.is_muted(now):
            return phrase("the group has muted her")
        return phrase("she was told to be quiet here") if self.quiet_until and now < self.quiet_until else ""


class Person(models.Model):
    persona = models.ForeignKey(Persona, models.CASCADE, related_name="people")
    name = models.TextField()
    role = models.CharField(max_length=8, choices=Role, default=Role.GUEST)
    created_at = models.DateTimeField("first met", auto_now_add=True)

    class Meta:
        verbose_name_plural = "people"

    def __str__(self) -> str:
        return self.name


class Identity(models.Model):
    """One account of a person on one platform."""

    persona = models.ForeignKey(Persona, models.CASCADE, related_name="+")
    person = models.ForeignKey(Person, models.CASCADE, related_name="identities")
    platform = models.CharField(max_length=80)
    external_id = models.CharField("id on the platform", max_length=MAX_ID)
    is_bot = models.BooleanField(default=False)

    class Meta:
        verbose_name_plural = "identities"
        constraints = [
            models.UniqueConstraint(fields=["persona", "platform", "external_id"], name="one_identity_per_key")
        ]

    def __str__(self) -> str:
        return str(self.key)

    @property
    def key(self) -> Key:
        return Key(self.platform, self.external_id)


class Membership(models.Model):
    class Rank(models.TextChoices):
        MEMBER = "member"
        ADMIN = "admin"
        OWNER = "owner"  # of the group, which has nothing to do with being her owner

    channel = models.ForeignKey(Channel, models.CASCADE, related_name="memberships")
    identity = models.ForeignKey(Identity, models.CASCADE, related_name="memberships")
    name = models.TextField(blank=True, default="", db_default="")  # the latest that they went by here
    rank = models.CharField(max_length=8, choices=Rank, default=Rank.MEMBER, db_default=Rank.MEMBER)
    is_from_history = models.BooleanField(default=False, db_default=False)  # an old message made them a member

    class Meta:
        constraints = [models.UniqueConstraint(fields=["channel", "identity"], name="one_membership")]

    def __str__(self) -> str:
        return f"{self.identity} in {self.channel}"


class Message(models.Model):
    class Act(models.TextChoices):
        """What was done, for a line that is not speech."""

        POKE = "poke"
        REACT = "react"  # `text` is the emoji
        JOIN = "join"
        LEAVE = "leave"
        MUTE = "mute"
        UNMUTE = "unmute"
        WITHDRAW = "withdraw"  # hers points at the message. Someone else's message is forgotten
        COMMAND = "command"  # a chat command, or what code says in her place. No model reads these

    WORDING = Concat("text", Value(" "), "caption", output_field=models.TextField())  # `wording`, for a query

    channel = models.ForeignKey(Channel, models.CASCADE, related_name="messages", db_index=False)
    external_id = models.CharField("id on the platform", max_length=MAX_ID)
    # The order of arrival, given under the channel's lock. Imported history has none.
    position = models.PositiveBigIntegerField(null=True)
    sender = models.ForeignKey(Identity, models.CASCADE, null=True, related_name="messages")  # None: she said it
    sender_name = models.TextField()
    text = models.TextField(blank=True)
    time = models.DateTimeField()
    received_at = models.DateTimeField(auto_now_add=True)
    reply_to = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="+")
    encrypted_context = models.TextField(blank=True)  # what its platform wants back with an answer, such as a topic
    mentions_persona = models.BooleanField(default=False)
    mentions = models.JSONField(default=dict, db_default={})  # the others whom it mentions or acts on: names, by id
    act = models.CharField(max_length=8, choices=Act, blank=True, default="", db_default="")
    caption = models.TextField(blank=True, default="", db_default="")  # its act and attachments, in words
    is_edited = models.BooleanField(default=False, db_default=False)
    import_id = models.UUIDField(null=True, blank=True)  # shared by the messages that one import added

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["channel", "external_id"], name="one_message_per_id"),
            models.UniqueConstraint(fields=["channel", "position"], name="one_message_per_position"),
        ]
        indexes = [
            models.Index(fields=["channel", "time", "id"], name="messages_in_time"),
            models.Index(fields=["import_id"], condition=models.Q(import_id__isnull=False), name="messages_by_import"),
        ]

    def __str__(self) -> str:
        return f"{self.sender_name}: {'/' if self.act == self.Act.COMMAND else self.wording[:60]}"

    @property
    def wording(self) -> str:
        """All of it as text, for search and memory."""
        return f"{self.text} {self.caption}".strip() if self.caption else self.text

    @property
    def is_hers(self) -> bool:
        return self.sender_id is None


class Attachment(models.Model):
    """Something in a message that is not text. Only pictures, voice and what she sends have their content kept."""

    class Kind(models.TextChoices):
        IMAGE = "image", _("Picture")
        STICKER = "sticker", _("Sticker")
        VOICE = "voice", _("Voice message")
        VIDEO = "video", _("Video")
        FILE = "file", _("File")
        CARD = "card", _("Shared link")
        FORWARD = "forward", _("Forwarded messages")
        LOCATION = "location", _("Location")
        CONTACT = "contact", _("Contact card")
        POLL = "poll", _("Poll")

    PICTURES = (Kind.IMAGE, Kind.STICKER)

    message = models.ForeignKey(Message, models.CASCADE, related_name="attachments")
    kind = models.CharField(max_length=8, choices=Kind)
    note = models.TextField(blank=True)
    media_type = models.CharField(max_length=100, blank=True)
    content = models.BinaryField(null=True)
    digest = models.CharField(max_length=64, blank=True, default="", db_default="")  # of a received picture's content
    description = models.TextField(blank=True, default="", db_default="", help_text="What a model saw in the picture.")
    problem = PhraseField(blank=True, help_text="Why it could not be fetched or transcribed.")
    is_transcribed = models.BooleanField(default=False, help_text="What it says is in its message's text.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]
        indexes = [
            models.Index(fields=["created_at"], condition=Q(content__isnull=False), name="attachments_kept"),
            models.Index(fields=["digest"], condition=~Q(description=""), name="described_pictures"),
        ]

    def __str__(self) -> str:
        return self.kind


class Delivery(models.Model):
    class State(models.TextChoices):
        WAITING = "waiting"
        CLAIMED = "claimed"
        DELIVERED = "delivered"
        FAILED = "failed"
        UNKNOWN = "unknown"
        CANCELLED = "cancelled"

    # A UUID, so that it cannot be mistaken for one of the platform's ids in `reply_to`.
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    message = models.OneToOneField(Message, models.CASCADE, related_name="delivery")
    transport = models.CharField(max_length=12, choices=Transport)
    state = models.CharField(max_length=12, choices=State, default=State.WAITING)
    is_proactive = models.BooleanField(default=False, help_text="Nobody had asked her for it.")
    detail = PhraseField(blank=True)
    receipt_due_at = models.DateTimeField(null=True)
    receipt_at = models.DateTimeField(null=True)
    quotes = models.BooleanField(default=False)
    pause = models.FloatField(default=0, db_default=0, help_text="Seconds of typing since her previous message.")
    # For one that a connection sends.
    encrypted_context = models.TextField(blank=True)
    number = models.PositiveIntegerField(default=1)
    expires_at = models.DateTimeField(null=True)
    tries = models.PositiveSmallIntegerField(default=0)
    not_before = models.DateTimeField(null=True)
    may_have_arrived = models.BooleanField(default=False)

    class Meta:
        verbose_name_plural = "deliveries"
        indexes = [
            models.Index(fields=["state"], condition=Q(state__in=["waiting", "claimed"]), name="open_deliveries"),
            models.Index(fields=["message"], condition=Q(state__in=["failed", "unknown"]), name="troubled_deliveries"),
        ]

    def __str__(self) -> str:
        return f"Delivery {self.id}"


class Event(models.Model):
    """Says that something changed. What it is like now is read from the thing itself."""

    class Kind(models.TextChoices):
        MESSAGE = "message"
        ATTENTION = "attention"
        TURN = "turn"
        DELIVERY = "delivery"
        CONFIRMATION = "confirmation"
        OPERATION = "operation"
        FORGOTTEN = "forgotten"
        CONNECTION = "connection"
        TASK = "task"
        WORK = "work"

    seq = models.PositiveBigIntegerField(null=True, unique=True)
    persona_id = models.BigIntegerField()  # not a key: deleting her must leave no hole in the numbers
    kind = models.CharField(max_length=16, choices=Kind)
    subject = models.CharField(max_length=36, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.kind} {self.subject}"


class Token(models.Model):
    """An API token. Only its hash is kept."""

    class Scope(models.TextChoices):
        OPERATOR = "operator", _("Operator: reaches everything")
        ADAPTER = "adapter", _("Adapter: the chats of one platform")
        CLIENT = "client", _("Client: chats of its own")

    name = models.CharField(_("name"), max_length=64)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    scope = models.CharField(_("scope"), max_length=8, choices=Scope, default=Scope.ADAPTER)
    persona = models.ForeignKey(
        Persona,
        models.CASCADE,
        null=True,
        blank=True,
        related_name="+",
        verbose_name=_("persona"),
        help_text=_("Empty means all."),
    )
    platform = models.CharField(
        _("platform"), max_length=80, blank=True, help_text=_("An adapter's platform. Empty means its name.")
    )
    is_personal = models.BooleanField(
        _("one person's"),
        default=False,
        db_default=False,
        help_text=_(
            "Only one person uses it, so she remembers them from one conversation on /v1 to the next. "
            "Otherwise each conversation that names no user is kept to itself."
        ),
    )
    created_at = models.DateTimeField(_("made"), auto_now_add=True)

    class Meta:
        verbose_name, verbose_name_plural = _("API token"), _("API tokens")

    def __str__(self) -> str:
        return f"{self.name} #{self.pk}"  # two may have one name


class UserToken(models.Model):
    """A short-lived token that a client's token made for one of its users. Only its hash is kept."""

    digest = models.CharField(max_length=64, unique=True)
    maker = models.ForeignKey(Token, models.CASCADE, related_name="+")
    persona = models.ForeignKey(Persona, models.CASCADE, null=True, related_name="+")
    user = models.CharField(max_length=MAX_ID)
    expires_at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return f"User token until {self.expires_at}"


class Bookmark(models.Model):
    """A point in a conversation on /v1 that names no user, as a keyed hash of what was said up to there.

    It outlives a forgetting, so that a client which sends the conversation again does not bring it back.
    """

    persona = models.ForeignKey(Persona, models.CASCADE, related_name="+")
    chat = models.TextField()  # the channel's key
    message = models.ForeignKey(Message, models.SET_NULL, null=True, related_name="+")  # the user's last by then
    digest = models.CharField(max_length=64)
    is_latest = models.BooleanField(default=True)

    class Meta:
        indexes = [
            models.Index(fields=["digest"], name="bookmarks_by_digest"),
            models.Index(fields=["chat"], condition=Q(is_latest=True), name="latest_bookmarks"),
        ]

    def __str__(self) -> str:
        return self.digest


class Tombstone(models.Model):
    """Says that something was forgotten, and nothing of what it was: only a hash of its id."""

    persona = models.ForeignKey(Persona, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64)
    created_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["persona", "digest"], name="one_tombstone")]

    def __str__(self) -> str:
        return self.digest


class LinkCode(models.Model):
    """A code that a person carries to another platform to show that both identities are theirs."""

    identity = models.OneToOneField(Identity, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Link code until {self.expires_at}"


class ClaimCode(models.Model):
    """Whoever sends it to her first becomes her owner."""

    persona = models.OneToOneField(Persona, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Claim code until {self.expires_at}"
