"""simcord's model of Discord. It has no sockets, so the gateway, nonces and rate limits around it are ours."""

import asyncio
import base64
import io
import json
import re
from datetime import UTC, datetime, timedelta

import discord
from aiohttp import web
from peers.base import BUSY_SECONDS, TOKEN, Base, hang_up, until
from simcord.backend import Backend, serializers
from simcord.backend.cdn import CDN_BASE
from simcord.backend.errors import BackendError
from simcord.backend.models.channel import Overwrite, OverwriteType
from simcord.http import router, routes  # noqa: F401  (importing registers them)

DISPATCH, HEARTBEAT, IDENTIFY, RESUME, INVALID_SESSION, HELLO, ACK = 0, 1, 2, 6, 9, 10, 11
VIEW = discord.Permissions(view_channel=True).value


class Peer(Base):
    socket = last = None

    def routes(self):
        return [
            web.get("/socket", self._gateway),
            web.get("/attachments/{rest:.*}", self._attachment),
            web.route("*", "/api/{path:.*}", self._call),
        ]

    async def start(self):
        self.world, self.people, self.groups, self.nonces, self.events = Backend(), {}, {}, {}, asyncio.Queue()
        # Its clock stands in the past, and Athena reads a message's time from its id.
        self.world.snowflake = lambda: discord.utils.time_snowflake(datetime.now(UTC)) + next(self.ids)
        self.guild = self.world.create_guild("Garden")
        self.world.subscribers.append(lambda name, data: self.events.put_nowait((name, data)))
        self.pushing = asyncio.create_task(self._push())

    async def settings(self):
        return {"token": TOKEN, "api_url": f"{self.url}/api"}

    def _written(self, value):
        return json.dumps(value).replace(CDN_BASE, self.url)

    async def _push(self):
        while True:
            name, data = await self.events.get()
            self.last = (name, data) if name == "MESSAGE_CREATE" and not data["author"].get("bot") else self.last
            if self.socket and not self.socket.closed:  # what a lost session missed is not replayed
                await self.socket.send_str(self._written({"op": DISPATCH, "t": name, "s": next(self.ids), "d": data}))

    async def _gateway(self, request):
        await (socket := web.WebSocketResponse()).prepare(request)
        await socket.send_json({"op": HELLO, "d": {"heartbeat_interval": 40000}})
        async for frame in socket:
            op, data = frame.json()["op"], frame.json()["d"]
            if op == IDENTIFY:
                self.expect(discord.Intents._from_value(data["intents"]).message_content, "She would hear no text")
                ready = {
                    "v": 10,
                    "session_id": "s",
                    "resume_gateway_url": self._socket_url,
                    "application": {"id": "1", "flags": 0},
                }
                ready |= {"user": serializers.user_payload(self.world.bot_user), "guilds": []}
                self.socket = socket
                self.events.put_nowait(("READY", ready))
                self.events.put_nowait(("GUILD_CREATE", serializers.guild_create_payload(self.world, self.guild)))
            else:
                await socket.send_json({"op": ACK} if op == HEARTBEAT else {"op": INVALID_SESSION, "d": False})
        return socket

    @property
    def _socket_url(self):
        return f"{self.url.replace('http', 'ws')}/socket"

    async def _attachment(self, request):
        return web.Response(body=self.world.cdn.get(CDN_BASE + request.path))

    async def _call(self, request):
        path = f"/{request.match_info['path']}"
        if request.headers["Authorization"] != f"Bot {TOKEN}":
            return self._json({"code": 0, "message": "401: Unauthorized"}, 401)
        try:
            if request.method != "GET" and not path.endswith("/messages"):
                return self._act(request.method, path)
            if request.method == "POST":
                return await self._create(request, path)
            if path == "/gateway":
                return self._json({"url": self._socket_url})
            if path.endswith("/messages") and "after" in request.query:
                # simcord gives the newest page. discord.py's paging relies on the one that follows `after`.
                every = router.dispatch(self.world, "GET", path, params=dict(request.query) | {"limit": "100000"})
                return self._json(every[-int(request.query["limit"]) :])
            return self._json(router.dispatch(self.world, request.method, path, params=dict(request.query)))
        except BackendError as error:
            return self._json(error.to_json(), error.status)

    def _act(self, method, path):
        router.dispatch(self.world, method, path)
        match path.split("/")[2:]:
            case [channel, "typing"]:
                self.typing.append(int(self._number_of(channel)))
            case [channel, "messages", id, "reactions", emoji, "@me"]:
                self.did("react", self._number_of(channel), id=id, emoji=emoji)
            case [channel, "messages", id]:
                self.did("withdraw", self._number_of(channel), id=id)
        return web.Response(status=204, headers={"Content-Type": "text/html"})

    def _number_of(self, channel_id):
        channel = self.world.get_channel(int(channel_id))
        return next((number for number, id in self.people.items() if id in channel.recipient_ids), channel.name)

    async def _create(self, request, path):
        form = await request.post() if request.content_type.startswith("multipart") else {}
        body = json.loads(form["payload_json"]) if form else await request.json()
        picture = form["files[0]"].file.read() if form else None
        fault = self.next_fault()
        if fault == "busy":
            return self._json({"message": "Slow down.", "retry_after": BUSY_SECONDS, "global": False}, 429)
        if fault == "refuse":
            raise BackendError(403, 50013, "she is banned")
        if not (body.get("enforce_nonce") and body["nonce"] in self.nonces):
            files = [discord.File(io.BytesIO(picture), "a.png")] if picture else []
            sent = self.nonces[body["nonce"]] = router.dispatch(self.world, "POST", path, json=body, files=files)
            self.expect(not (sent["mention_everyone"] or sent["mention_roles"]), "Her text pinged people")
            self.expect(not re.search(r"<@&|\]\(http", sent["content"]), "Her text named a role or hid an address")
            self.expect(
                discord.MessageFlags._from_value(body.get("flags", 0)).suppress_embeds, "Links would be fetched"
            )
            quotes, text = (sent.get("message_reference") or {}).get("message_id"), sent["content"]
            allowed = set(map(int, body["allowed_mentions"].get("users", [])))
            pinged = [number for number, id in self.people.items() if id in allowed and f"<@{id}>" in text]
            text, to = re.sub(r"<@\d+>", "@Ann", text), self._number_of(sent["channel_id"])
            self.show(to, text, id=sent["id"], quotes=quotes, picture=picture, mentions=pinged)
        return hang_up(request) if fault else self._json(self.nonces[body["nonce"]])

    def _json(self, value, status=200):
        headers = {"Content-Type": "application/json", "Via": "1.1 google"}  # discord.py looks at both
        return web.Response(body=self._written(value).encode(), status=status, headers=headers)

    async def say(self, person, text, group=None, quotes=None, mentions=False, picture=None):
        if person not in self.people:
            self.people[person] = self.world.make_user("Ann").id
            self.world.add_member(self.guild.id, self.people[person], announce=True)
        if group and group not in self.groups:
            self.groups[group] = self.world.create_channel(self.guild.id, str(group)).id
        channel = self.groups[group] if group else self.world.get_dm_channel(self.people[person]).id
        options = {"reference": {"message_id": quotes, "channel_id": str(channel)}} if quotes else {}
        if picture:
            stored = self.world.cdn.store_attachment(next(self.ids), channel, "a.png", base64.b64decode(picture), None)
            options["attachments"] = [stored]
        text = f"<@{self.world.bot_user.id}> {text}" if mentions else text
        return str(self.world.create_message(channel, self.people[person], text, **options).id)

    async def forward(self, person, group, id):
        reference = {"type": 1, "message_id": id, "channel_id": str(self.groups[group])}
        self.world.create_message(self.groups[group], self.people[person], "", reference=reference)

    async def edit(self, person, group, id, text):
        self.world.edit_message(self.groups[group], int(id), {"content": text})

    async def react(self, person, group, id):
        self.world.add_reaction(self.groups[group], int(id), "👍", self.people[person])

    async def ban(self, by, group, seconds):
        until = (datetime.now(UTC) + timedelta(seconds=seconds)).isoformat() if seconds else None
        self.world.edit_member(self.guild.id, self.world.bot_user.id, {"timed_out_until": until})

    async def promote(self, person, group):
        role = self.world.create_role(self.guild.id, "mods", permissions=discord.Permissions(manage_guild=True).value)
        self.world.add_member_role(self.guild.id, self.people[person], role.id)

    async def repeat(self):
        await until(self.events.empty)
        self.events.put_nowait(self.last)

    async def drop(self):
        await self.socket.close(code=4000)

    async def recall(self, person, group, id, unnoticed=False):
        if unnoticed:
            await self.drop()
        self.world.delete_message(self.groups[group], int(id))

    async def leave(self, person, group, unnoticed=False):
        if unnoticed:
            await self.drop()
        self.world.remove_member(self.guild.id, self.people[person])

    async def make_secret(self, group, people, as_thread=False):
        """A channel that only a role may see, or a private thread in one. These people have the role."""
        role = self.world.create_role(self.guild.id, str(group)).id
        channel = self.world.create_channel(self.guild.id, str(group)).id
        self.world.set_overwrite(channel, Overwrite(self.guild.id, OverwriteType.ROLE, deny=VIEW))
        self.world.set_overwrite(channel, Overwrite(role, OverwriteType.ROLE, allow=VIEW))
        self.world.set_overwrite(channel, Overwrite(self.world.bot_user.id, OverwriteType.MEMBER, allow=VIEW))
        self.groups[group], self.secret = channel, (role, channel)
        if as_thread:
            self.groups[group] = self.world.create_thread(channel, str(group), self.world.bot_user.id, type=12).id
        for person in people:
            # Unannounced, so that the library has not cached them, as on a large server.
            self.people[person] = self.world.make_user("Ann").id
            self.world.add_member(self.guild.id, self.people[person], announce=False, roles=[role])
            if as_thread:
                self.world.add_thread_member(self.groups[group], self.people[person])

    async def shut_out(self, person, group, how):
        (role, channel), person = self.secret, self.people[person]
        if how == "unnoticed":
            await self.drop()
        if how == "overwrite":
            self.world.set_overwrite(channel, Overwrite(person, OverwriteType.MEMBER, deny=VIEW))
        elif how == "thread":
            self.world.remove_thread_member(self.groups[group], person)
        elif how == "no role":
            self.world.delete_role(self.guild.id, role)
        elif how == "no channel":
            self.world.delete_channel(channel)
        else:
            self.world.remove_member_role(self.guild.id, person, role)

    async def flood(self, person, group, count):
        """While the line is down."""
        await self.drop()
        for number in range(count):
            await self.say(person, f"line {number}", group)
