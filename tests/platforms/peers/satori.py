"""satori-python's server, which also writes and reads the message elements."""

import asyncio
import base64
from datetime import UTC, datetime

from peers.base import BUSY_SECONDS, TOKEN, Base, free_port, until_listening
from satori import At, Channel, ChannelType, EmojiObject, Event, Guild, Image, Login, MessageObject, Quote, Text, User
from satori.element import transform
from satori.parser import parse
from satori.server import Server
from starlette.responses import Response

HER = Login(platform="kook", user=User("10001", "her"))


class Peer(Base):
    async def start(self):
        self.server = Server(port=free_port(), path="satori", token=TOKEN)
        self.server.routes["message.create"] = self._create
        self.server.routes["message.delete"] = self._delete
        self.server.routes["reaction.create"] = self._react
        self.serving = asyncio.create_task(self.server.run_async())
        await until_listening(self.server.port)
        await asyncio.sleep(0.3)  # it mounts its routes after it listens

    async def settings(self):
        return {"token": TOKEN, "api_url": f"http://127.0.0.1:{self.server.port}/satori", "media_hosts": self.url}

    async def _create(self, request):
        self.expect(request.origin.headers["Authorization"] == f"Bearer {TOKEN}", "No token")
        self.expect((request.platform, request.self_id) == (HER.platform, HER.user.id), "Another account")
        fault = self.next_fault()
        if fault == "busy":
            return Response(status_code=429, headers={"Retry-After": str(BUSY_SECONDS)})
        if fault == "refuse":
            return Response("she is banned", 403)
        elements = transform(parse(request.params["content"]))
        found = {type(each): each for each in elements}
        self.expect(set(found) <= {Text, Quote, Image, At}, f"Her text became {set(found)}")
        self.expect(all(each.id for each in elements if type(each) is At), "She called everyone")
        sent = self.show(
            request.params["channel_id"].removeprefix("private:"),
            "".join(
                each.text if type(each) is Text else f"@{each.name}" for each in elements if type(each) in (Text, At)
            ),
            mentions=[each.id for each in elements if type(each) is At],
            quotes=found[Quote].id if Quote in found else None,
            picture=base64.b64decode(found[Image].src.partition(",")[2]) if Image in found else None,
        )
        if fault:
            raise TimeoutError
        return [MessageObject(sent, request.params["content"])]

    async def _delete(self, request):
        self.did("withdraw", request.params["channel_id"], id=request.params["message_id"])
        await self.recall(HER.user.id, request.params["channel_id"], request.params["message_id"])

    async def _react(self, request):
        self.did(
            "react", request.params["channel_id"], id=request.params["message_id"], emoji=request.params["emoji_id"]
        )

    async def _emit(self, kind, person, group, message=None, **more):
        channel = Channel(str(group)) if group else Channel(f"private:{person}", ChannelType.DIRECT)
        parts = {"channel": channel, "guild": Guild(str(group)) if group else None, "user": User(str(person), "Ann")}
        await self.server.post(Event(kind, datetime.now(UTC), HER, message=message, **parts, **more))

    async def say(self, person, text, group=None, quotes=None, mentions=False, picture=None):
        elements = ([Quote(quotes)] if quotes else []) + [At(HER.user.id)] * mentions + [Text(text)]
        elements += [Image(self.host(picture))] if picture else []
        self.last = person, group, MessageObject.from_elements(str(next(self.ids)), elements)
        await self.repeat()
        return self.last[2].id

    async def edit(self, person, group, id, text):
        await self._emit("message-updated", person, group, MessageObject.from_elements(id, [Text(text)]))

    async def react(self, person, group, id):
        await self._emit("reaction-added", person, group, MessageObject(id, ""), emoji=EmojiObject("👍"))

    async def repeat(self):
        await self._emit("message-created", *self.last)

    async def drop(self):
        for each in list(self.server.connections):
            await each.connection.close()
            await each.connection_closed()

    async def recall(self, person, group, id):
        await self._emit("message-deleted", person, group, MessageObject(id, ""))

    async def leave(self, person, group):
        await self._emit("guild-member-removed", person, group)
