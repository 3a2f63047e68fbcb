"""The `Link` that adapters are given. Its methods are explained in channels_app/platforms/interface.py."""

import asyncio
import logging
import re
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any, Self, TypeVar

import aiohttp
from django.db import DataError, IntegrityError, InterfaceError, OperationalError

from athena.core import pictures
from athena.core.database import in_database
from athena.core.encryption import seal, unseal
from athena.core.network import downloads, sessions
from athena.core.phrases import edited, phrase
from athena.core.text import storable
from athena.gateway import arrivals
from athena.mind.commands.grammar import may_be_a_command
from channels_app import account_links
from channels_app.connections import holders
from channels_app.connections.services import all_settings
from channels_app.media import MAX_NOTE, receive
from channels_app.models import Attachment, Channel, Connection, Message
from channels_app.platforms.interface import Event, Left, Media, PlatformError, Said, Socket
from channels_app.platforms.registry import described
from personas.errors import AthenaError

DOWNLOAD_SECONDS = 10
MOST_MEDIA, MOST_DOWNLOADS = 20, 4
State = Connection.State
Raw = TypeVar("Raw")
_UNREADABLE = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, AthenaError, DataError)

logger = logging.getLogger(__name__)


async def patiently(function: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    """Waits for a database that is away, since most platforms will not send an event twice."""
    while True:
        try:
            return await in_database(function)(*arguments, **options)
        except (OperationalError, InterfaceError):
            await asyncio.sleep(1)


def _is_plain(event: Event) -> bool:
    """A link code or a command can reach across chats, so its place among all of them matters."""
    if not isinstance(event, Said) or event.media or event.complete or event.quoted or event.act:
        return False
    return not account_links.holds_a_code(str(event.text)) and not may_be_a_command(str(event.text))


class GatewayLink:
    def __init__(self, connection: Connection, socket: Socket | None = None) -> None:
        self.connection, self.socket = connection, socket
        self.platform = described(connection.adapter)
        self.settings = all_settings(connection)
        self.cursor: Mapping[str, Any] = unseal(connection.encrypted_cursor)
        self.learned: dict[str, Any] = {}  # by the adapter, for its next session
        self.is_online = asyncio.Event()
        self._hidden = {value for value in unseal(connection.encrypted_secrets).values() if value}
        named = [self.settings[each.name] for each in self.platform.settings if each.is_url and not each.is_secret]
        self.trusted = downloads.places_in(" ".join([*named, self.settings.get("media_hosts", "")]))

    async def __aenter__(self) -> Self:
        timeout = aiohttp.ClientTimeout(total=60, connect=10)
        proxy = self.settings.get("proxy", "")
        self.session = sessions.session(proxy=proxy, timeout=timeout)
        self._outside = sessions.public_session(proxy=proxy)
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.session.close()
        await self._outside.close()

    async def take(self, read: Callable[[Raw], Iterable[Event]], raw: Raw) -> None:
        await self.take_each(read, [raw])

    async def take_each(self, read: Callable[[Raw], Iterable[Event]], raws: Iterable[Raw]) -> None:
        events: list[Event] = []
        for raw in raws:
            with self._passing_over():
                events += list(read(raw))
        for is_plain, run in groupby(events, _is_plain):
            by_chat: dict[str, list[Any]] = {}
            for event in run:
                by_chat.setdefault(event.chat if is_plain else "", []).append(event)
            for together in by_chat.values():
                if not (is_plain and len(together) > 1 and await self._hear_together(together)):
                    for event in together:
                        with self._passing_over():
                            await self.hear(event)

    async def _hear_together(self, messages: list[Said]) -> bool:
        """False if one of them is at fault, and then none is stored."""
        with suppress(*_UNREADABLE, IntegrityError):
            heard = [(arrivals.tidied(self.connection, said), ()) for said in messages]
            await patiently(arrivals.store_messages, self.connection.pk, heard)
            return True
        return False

    @contextmanager
    def _passing_over(self) -> Iterator[None]:
        try:
            yield
        except _UNREADABLE as error:
            logger.warning("An event of the connection %s could not be read: %s", self.connection, self.explain(error))

    async def hear(self, event: Event) -> None:
        if not isinstance(event, Said):
            await patiently(arrivals.store_change, self.connection.pk, event)
            return
        if event.act == Message.Act.LEAVE:  # even if she does not hear this person
            await self.hear(Left(event.chat, event.sender_id))
        said = arrivals.tidied(self.connection, event)
        if (said.media or said.complete or said.quoted) and not await patiently(
            arrivals.is_wanted, self.connection.pk, said
        ):
            return
        said = await self._completed(event, said)
        if said.quoted and not await self.has_message(said.chat, said.quoted.id):
            with self._passing_over():
                quoted = arrivals.tidied(self.connection, replace(said.quoted, chat=said.chat))
                await patiently(arrivals.store_quoted, self.connection.pk, quoted, await self._attachments(quoted))
        await patiently(arrivals.store_message, self.connection.pk, said, await self._attachments(said))

    async def _completed(self, event: Said, as_it_is: Said) -> Said:
        try:
            if event.complete:
                return arrivals.tidied(self.connection, await asyncio.wait_for(event.complete(), DOWNLOAD_SECONDS))
        except Exception as error:
            logger.info("A message is stored without its details: %s", self.explain(error))
        return as_it_is

    async def _attachments(self, said: Said) -> list[Attachment]:
        media = enumerate(said.media[:MOST_MEDIA])
        return await asyncio.gather(*(self._attachment(each, at < MOST_DOWNLOADS) for at, each in media))

    async def advance(self, cursor: Mapping[str, Any]) -> None:
        if cursor != self.cursor:
            await self._write(encrypted_cursor=seal(cursor))
            self.cursor = cursor

    async def online(self, account: str, note: str = "") -> None:
        await self.report(State.ONLINE, note, account=storable(account[:200]), code_to_scan="")
        self.is_online.set()

    async def reconnecting(self) -> None:
        self.is_online.clear()
        await self.report(State.CONNECTING, phrase("The line dropped."))

    async def signed_out(self, cause: str) -> None:
        self.is_online.clear()
        await self.report(State.FAILED, cause)

    async def waiting(self, what_for: str, *, code_to_scan: str = "") -> None:
        await self.report(State.WAITING, what_for, code_to_scan=code_to_scan)

    async def report(self, state: str, detail: str, **fields: Any) -> None:
        await self._write(reported=state, detail=detail, **fields)

    async def lacks(self, reasons: Mapping[Any, str]) -> None:
        await self._write(lacking=dict(reasons))

    async def ask(self, question: str) -> str:
        await self.report(State.WAITING, question, answer="", answer_is_wanted=True)
        row = holders.ours(self.connection).values_list("answer", flat=True)
        while not (answer := await patiently(row.first)):
            await asyncio.sleep(0.5)
        return str(answer)

    async def keep_secrets(self, **secrets: str) -> None:
        self.settings.update(secrets)
        self._hidden.update(filter(None, secrets.values()))
        self.connection.encrypted_secrets = seal(unseal(self.connection.encrypted_secrets) | secrets)
        await self._write(encrypted_secrets=self.connection.encrypted_secrets)

    async def chats(self) -> list[str]:
        return list(await patiently(arrivals.chats_of, self.connection.pk, *Channel.Kind))

    async def groups(self) -> list[str]:
        return list(await patiently(arrivals.chats_of, self.connection.pk, Channel.Kind.GROUP))

    async def latest_ids(self, chat: str, count: int) -> list[str]:
        return list(await patiently(arrivals.latest_ids, self.connection.pk, chat, count))

    async def has_message(self, chat: str, message_id: str) -> bool:
        return bool(await patiently(arrivals.has_message, self.connection.pk, chat, message_id))

    async def members(self, prefix: str = "", person: str | None = None) -> dict[str, list[str]]:
        return dict(await patiently(arrivals.members_of, self.connection.pk, prefix, person))

    def mention(self, is_her: bool, name: str) -> str:
        return f"@{self.connection.persona.name if is_her else name.removeprefix('@')} "

    async def download(self, url: str) -> bytes:
        both = {"inside": self.session, "outside": self._outside}
        try:
            return (await downloads.download(url, limit=pictures.MAX_BYTES, trusted=self.trusted, **both)).content
        except downloads.DownloadFailed as error:
            raise PlatformError(str(error)) from None

    def fetcher(self, url: str | None) -> Callable[[], Awaitable[bytes]] | None:
        return partial(self.download, url) if url else None

    def hide(self, secret: str) -> str:
        self._hidden.add(secret)
        return secret

    def explain(self, error: BaseException) -> str:
        """Fit for the operator and the log. Errors quote addresses, and Telegram's hold the token."""
        text = str(error) if isinstance(error, PlatformError | AthenaError) else f"{type(error).__name__}: {error}"
        text = phrase("It did not answer in time.") if isinstance(error, TimeoutError) else text
        return edited(text, self._without_secrets)

    def _without_secrets(self, text: str) -> str:
        text = re.sub(r"//[^/\s]*@", "//[secret]@", text)  # a proxy's password, however it is spelt
        for secret in sorted(self._hidden, key=len, reverse=True):
            for spelling in (secret, secret.replace(":", "%3A")):
                text = text.replace(spelling, "[secret]")
        return storable(text[:600])

    async def _attachment(self, media: Media, may_download: bool) -> Attachment:
        """A picture that cannot be had is still noted, with the reason."""
        attachment = Attachment(
            kind=media.kind, note=storable(media.note[:MAX_NOTE]), is_transcribed=bool(media.transcript)
        )
        if media.fetch and may_download and media.kind in (*Attachment.PICTURES, Attachment.Kind.VOICE):
            try:
                content = await asyncio.wait_for(media.fetch(), DOWNLOAD_SECONDS)
                await asyncio.to_thread(receive, attachment, content)
            except Exception as error:
                attachment.problem = self.explain(error)
        return attachment

    async def _write(self, **fields: Any) -> None:
        await patiently(holders.write, self.connection, **fields)
