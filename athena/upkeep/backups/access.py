"""Who may get in, and the log of what they did, are not rolled back by a restore."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from django.apps import apps
from django.contrib.admin.models import LogEntry
from django.contrib.auth import HASH_SESSION_KEY, SESSION_KEY
from django.contrib.auth.hashers import is_password_usable
from django.contrib.auth.models import User
from django.contrib.contenttypes.models import ContentType
from django.contrib.sessions.backends.db import SessionStore
from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models import Model
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from pydantic import BaseModel

from athena.upkeep.models import AuditEntry, RevokedToken
from channels_app.models import ClaimCode, Connection, LinkCode, Token
from personas.models import Persona

Row = dict[str, Any]

_CONNECTION_KEY = ("persona__slug", "platform", "adapter")
_CONNECTION_SECRETS = ("settings", "encrypted_secrets", "encrypted_cursor", "revision")


class SignedIn(BaseModel):
    key: str
    username: str
    data: Row
    expires_at: datetime


class Audited(BaseModel):
    username: str
    time: datetime
    model: tuple[str, str] | None
    object_id: str | None
    rest: Row


class Credentials(BaseModel):
    """By name, since ids mean something else in a backup of another installation."""

    operators: list[Row] = []
    sessions: list[SignedIn] = []
    tokens: list[Row] = []
    revoked: list[str] = []
    audit: list[Audited] = []
    audit_outside: list[Row] = []

    def full_operator(self, session_key: str) -> str | None:
        """The name of whoever has this session, if they may change things."""
        allowed = {each["username"] for each in self.operators if each["is_active"] and each["is_superuser"]}
        live = (each for each in self.sessions if each.username in allowed and each.expires_at > timezone.now())
        return next((each.username for each in live if constant_time_compare(each.key, session_key)), None)


@transaction.atomic
def revoke(token: Token) -> None:
    RevokedToken.objects.get_or_create(digest=token.digest)
    token.delete()


def gather() -> Credentials:
    operators: Any = User.objects.values("username", "password", "is_active", "is_staff", "is_superuser")
    tokens: Any = Token.objects.values("persona__slug", *_plain_fields(Token))
    outside: Any = AuditEntry.objects.order_by("pk").values(*_plain_fields(AuditEntry))
    return Credentials(
        operators=list(operators),
        sessions=list(_sessions()),
        tokens=list(tokens),
        revoked=list(RevokedToken.objects.values_list("digest", flat=True)),
        audit=list(map(_audited, LogEntry.objects.select_related("user", "content_type").order_by("pk"))),
        audit_outside=list(outside),
    )


@transaction.atomic
def carry_over(access: Credentials, *, has_same_ids: bool) -> None:
    users = {each["username"]: _put_operator(each, is_ours=has_same_ids) for each in access.operators}
    for session in access.sessions:
        user = users[session.username]
        data = session.data | {SESSION_KEY: str(user.pk), HASH_SESSION_KEY: user.get_session_auth_hash()}
        stored = {"session_data": SessionStore().encode(data), "expire_date": session.expires_at}
        Session.objects.update_or_create(session_key=session.key, defaults=stored)
    _put_tokens(access)
    _put_audit(access.audit, users, has_same_ids=has_same_ids)
    known = set(AuditEntry.objects.values_list("time", flat=True))
    entries = (AuditEntry(**row | {"time": datetime.fromisoformat(row["time"])}) for row in access.audit_outside)
    AuditEntry.objects.bulk_create(each for each in entries if each.time not in known)
    for used_once in (LinkCode, ClaimCode, apps.get_model("console", "SignInLink")):  # they may have been used since
        used_once._default_manager.all().delete()


def revoke_digests(digests: list[str]) -> None:
    RevokedToken.objects.bulk_create((RevokedToken(digest=each) for each in digests), ignore_conflicts=True)
    Token.objects.filter(digest__in=RevokedToken.objects.values("digest")).delete()


def _plain_fields(model: type[Model]) -> list[str]:
    """All of them, since one that was left behind might be the one that limits a token."""
    return [field.name for field in model._meta.fields if not (field.primary_key or field.is_relation)]


def _sessions() -> Iterator[SignedIn]:
    users = {str(user.pk): user for user in User.objects.all()}
    for session in Session.objects.filter(expire_date__gt=timezone.now()):
        data = session.get_decoded()
        user = users.get(data.get(SESSION_KEY, ""))
        if user and data.get(HASH_SESSION_KEY) == user.get_session_auth_hash():  # a new password ends a session
            yield SignedIn(key=session.pk, username=user.username, data=data, expires_at=session.expire_date)


def _audited(entry: LogEntry) -> Audited:
    return Audited(
        username=entry.user.username,
        time=entry.action_time,
        model=entry.content_type.natural_key() if entry.content_type else None,
        object_id=entry.object_id,
        rest={name: getattr(entry, name) for name in ("object_repr", "action_flag", "change_message")},
    )


def _put_operator(row: Row, *, is_ours: bool) -> User:
    """In a new installation, one with no password gets the backup's."""
    keeps_password = is_ours or is_password_usable(row["password"])
    changes = {name: value for name, value in row.items() if name != "password" or keeps_password}
    return User.objects.update_or_create(username=row["username"], defaults=changes, create_defaults=row)[0]


def _put_tokens(access: Credentials) -> None:
    personas = {None: None} | dict(Persona.objects.values_list("slug", "pk"))
    for row in access.tokens:
        if (slug := row["persona__slug"]) in personas:
            fields = {name: row[name] for name in _plain_fields(Token)} | {"persona_id": personas[slug]}
            Token.objects.update_or_create(digest=row["digest"], defaults=fields)
    revoke_digests(access.revoked)


def _put_audit(entries: list[Audited], users: dict[str, User], *, has_same_ids: bool) -> None:
    known = set(LogEntry.objects.values_list("action_time", flat=True))
    kinds = {each.natural_key(): each for each in ContentType.objects.all()} if has_same_ids else {}
    LogEntry.objects.bulk_create(
        LogEntry(
            user=users[entry.username],
            action_time=entry.time,
            content_type=kinds.get(entry.model) if entry.model else None,
            object_id=entry.object_id,
            **entry.rest,
        )
        for entry in entries
        if entry.time not in known
    )


def gather_connections() -> list[dict[str, Any]]:
    return list(Connection.objects.values(*_CONNECTION_KEY, *_CONNECTION_SECRETS))


def carry_over_connections(rows: list[dict[str, Any]]) -> None:
    """A connection's tokens, and the address that they are for, are not rolled back: the old ones may have leaked."""
    for row in rows:
        same = Connection.objects.filter(**{name: row[name] for name in _CONNECTION_KEY})
        if not row["encrypted_secrets"]:  # they were cleared on purpose, or lost with another secret.key
            same = same.filter(revision__lt=row["revision"])
        same.update(**{name: row[name] for name in _CONNECTION_SECRETS})
