import asyncio
import base64
import hmac
import json
import time

from athena.core.network.headers import retry_after
from athena.core.phrases import phrase
from channels_app.platforms import http
from channels_app.platforms.interface import Adapter, Outgoing, PlatformError, TryLater


class Webhook(Adapter):
    async def run(self) -> None:
        await self.link.online("")
        await asyncio.Event().wait()  # its adapter posts messages over REST

    async def send(self, outgoing: Outgoing) -> str:
        connection, now = self.link.connection, str(int(time.time()))
        delivery = {
            "id": outgoing.id,
            "persona": connection.persona.slug,
            "channel": f"{connection.platform}:{outgoing.chat}",
            "kind": "private" if outgoing.is_private else "group",
            "text": outgoing.text,
            "reply_to": outgoing.quotes,
        }
        body = json.dumps(delivery).encode()
        signature = hmac.digest(
            base64.b64decode(self.link.settings["secret"]), f"{outgoing.id}.{now}.".encode() + body, "sha256"
        )
        headers = {"webhook-id": outgoing.id, "webhook-timestamp": now, "content-type": "application/json"}
        headers["webhook-signature"] = f"v1,{base64.b64encode(signature).decode()}"
        answer = await http.request(self.link.session, "POST", self.link.settings["url"], headers=headers, data=body)
        if answer.status == 503:
            raise TryLater("It answered 503.", retry_after(answer.headers))
        if 300 <= answer.status < 400 or answer.status >= 500:  # it may have acted first
            raise PlatformError(phrase("It answered {}: {}", answer.status, answer.text[:300]))
        receipt = answer.checked().json
        return str(receipt.get("message_id") or "") if isinstance(receipt, dict) else ""
