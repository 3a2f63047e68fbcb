import asyncio
import base64
import hmac
import json
import time
import uuid
from collections.abc import Mapping
from typing import Any

from athena.core.network.headers import retry_after
from athena.core.phrases import phrase
from channels_app.platforms import http
from channels_app.platforms.interface import Adapter, Outgoing, PlatformError, TryLater


class Webhook(Adapter):
    async def run(self) -> None:
        await self.link.online("")
        await asyncio.Event().wait()  # its adapter posts messages over REST

    async def send(self, outgoing: Outgoing) -> str:
        files = [outgoing.file] if outgoing.file else []
        delivery = {
            "id": outgoing.id,
            "type": outgoing.act or "message",
            "text": outgoing.text,
            "reply_to": outgoing.quotes,
            "mentions": [{"id": person, "name": name} for person, name in outgoing.mentions.items()],
            "attachments": [
                {"kind": each.kind, "media_type": each.media_type, "content": base64.b64encode(each.content).decode()}
                for each in files
            ],
        }
        return await self._post(outgoing.chat, outgoing.is_private, delivery)

    async def act(self, outgoing: Outgoing) -> None:
        await self.send(outgoing)

    async def show_typing(self, chat: str, *, is_private: bool, context: Mapping[str, Any]) -> None:
        await self._post(chat, is_private, {"id": str(uuid.uuid4()), "type": "typing"})

    async def _post(self, chat: str, is_private: bool, fields: dict[str, Any]) -> str:
        connection, now = self.link.connection, str(int(time.time()))
        place = {"persona": connection.persona.slug, "channel": f"{connection.platform}:{chat}"}
        body = json.dumps(fields | place | {"kind": "private" if is_private else "group"}).encode()
        signed = f"{fields['id']}.{now}.".encode() + body
        signature = hmac.digest(base64.b64decode(self.link.settings["secret"]), signed, "sha256")
        headers = {"webhook-id": fields["id"], "webhook-timestamp": now, "content-type": "application/json"}
        headers["webhook-signature"] = f"v1,{base64.b64encode(signature).decode()}"
        answer = await http.request(self.link.session, "POST", self.link.settings["url"], headers=headers, data=body)
        if answer.status == 503:
            raise TryLater("It answered 503.", retry_after(answer.headers))
        if 300 <= answer.status < 400 or answer.status >= 500:  # it may have acted first
            raise PlatformError(phrase("It answered {}: {}", answer.status, answer.text[:300]))
        receipt = answer.checked().json
        return str(receipt.get("message_id") or "") if isinstance(receipt, dict) else ""
