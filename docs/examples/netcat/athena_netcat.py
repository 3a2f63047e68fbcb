"""An adapter for the plainest chat there is. Run `nc -l 7000`, then `athena connect netcat --persona SLUG --open`."""

import asyncio
import uuid

from channels_app.platforms.description import Ability, Platform, Setting
from channels_app.platforms.interface import Adapter, Outgoing, Said, TryLater

PLATFORM = Platform(
    name="netcat",
    title="Netcat",
    adapter="athena_netcat.Netcat",
    settings=(Setting("port", "Port on this machine", 7000),),
    lacks=dict.fromkeys(set(Ability) - {Ability.PRIVATE, Ability.PROACTIVE}, "It is lines of text, with one person."),
)


class Netcat(Adapter):
    async def run(self) -> None:
        reader, self.writer = await asyncio.open_connection("127.0.0.1", self.link.settings["port"])
        try:
            await self.link.online("her")
            async for line in reader:
                text = line.decode(errors="replace")
                await self.link.hear(Said(chat="you", is_private=True, id=uuid.uuid4().hex, sender_id="you", text=text))
        finally:
            self.writer.close()

    async def send(self, outgoing: Outgoing) -> str:
        if self.writer.is_closing():
            raise TryLater("Nobody is listening.")
        self.writer.write(f"{outgoing.text}\n".encode())
        await self.writer.drain()
        return ""
