"""Our own Milky bridge, written from the protocol's definitions (SaltifyDev/milky) and directed as the OneBot one is.

NoneBot's adapter must accept each event, and it is what reads her messages.
"""

import base64
import time

from aiohttp import web
from nonebot.adapters.milky import Adapter, Message, event
from peers.base import HER, TOKEN, hang_up, until
from peers.qq import QQ, Failed, segment


class Peer(QQ):
    socket = None

    def routes(self):
        return [web.get("/event", self._events), web.post("/api/{name}", self._call)]

    async def _events(self, request):
        if request.headers.get("Authorization") != f"Bearer {TOKEN}":
            raise web.HTTPUnauthorized
        await (socket := web.WebSocketResponse()).prepare(request)
        self.socket = socket
        async for _ in socket:
            self.objections.append("The socket is only for events")
        return socket

    async def _call(self, request):
        if request.headers.get("Authorization") != f"Bearer {TOKEN}":
            raise web.HTTPUnauthorized
        self.calls.append(name := request.match_info["name"])
        await until(lambda: name not in self.unanswered)
        if not self.is_online:
            return web.json_response({"status": "failed", "retcode": -403, "message": "未处于登录状态"})
        try:
            data = await getattr(self, f"on_{name}")(**await request.json())
        except Failed as error:
            return web.json_response({"status": "failed", "retcode": -404, "message": str(error)})
        except TimeoutError:
            return hang_up(request)
        except (AttributeError, TypeError) as error:
            self.objections.append(f"Milky does not take this {name}: {error}")
            raise web.HTTPNotFound from None
        return web.json_response({"status": "ok", "retcode": 0, "data": data or {}})

    async def _emit(self, kind, **data):
        self.last = {"time": int(time.time()), "self_id": HER, "event_type": kind, "data": data}
        read = Adapter.json_to_event(dict(self.last))
        self.expect(isinstance(read, event.EVENT_CLASSES[kind]), f"NoneBot does not take {self.last}")
        await self.repeat()

    # What a test directs

    async def say(
        self,
        person,
        text="",
        group=None,
        quotes=None,
        mentions=False,
        picture=None,
        name=None,
        role=None,
        segments=(),
        unnoticed=False,
    ):
        array = [segment("mention", user_id=HER, name="Marit")] * mentions
        array += [segment("text", text=" " * mentions + text)] * bool(text) + list(segments)
        if quotes:
            quoted = self.messages[int(quotes)]
            array.insert(0, segment("reply", **{key: quoted[key] for key in _OF_A_QUOTE}))
        if picture:
            sizes = {"width": 40, "height": 30, "summary": "[图片]", "sub_type": "normal"}
            array.append(segment("image", resource_id="r", temp_url=self.host(picture), **sizes))
        await self.member(person, group, name, role)
        message = self._kept(person, group or person, group, array)
        if not unnoticed:
            await self._emit("message_receive", **message)
        return str(message["message_seq"])

    async def forward(self, person, lines, group=None, name=None):
        return await self.say(person, group=group, name=name, segments=[self._log(lines)])

    async def poke(self, person, group=None, whom=HER):
        words = {"display_action": "戳了戳", "display_suffix": "", "display_action_img_url": ""}
        if group:
            await self._emit("group_nudge", group_id=group, sender_id=person, receiver_id=whom, **words)
        else:
            sides = {"is_self_send": person == HER, "is_self_receive": whom == HER}
            await self._emit("friend_nudge", user_id=whom if person == HER else person, **sides, **words)

    async def react(self, person, group, id, face="76", is_add=True):
        fields = {"face_id": face, "reaction_type": "emoji" if len(face) > 3 else "face", "is_add": is_add}
        await self._emit("group_message_reaction", group_id=group, user_id=person, message_seq=int(id), **fields)

    async def join(self, person, group, name=None):
        await self.member(person, group, name)
        await self._emit("group_member_increase", group_id=group, user_id=person)

    async def leave(self, person, group, unnoticed=False):
        self.groups[group].pop(person, None)
        if not unnoticed:
            await self._emit("group_member_decrease", group_id=group, user_id=person)

    async def ban(self, by, group, seconds, whom=HER, unnoticed=False):
        self.note_ban(group, whom, seconds)
        if whom and not unnoticed:
            await self._emit("group_mute", group_id=group, user_id=whom, operator_id=by, duration=seconds)
        elif not unnoticed:
            await self._emit("group_whole_mute", group_id=group, operator_id=by, is_mute=bool(seconds))

    async def promote(self, group, whom=HER, is_admin=True):
        await self.member(whom, group, role="admin" if is_admin else "member")
        await self._emit("group_admin_change", group_id=group, user_id=whom, operator_id=1, is_set=is_admin)

    async def recall(self, person, id, group=None):
        fields = {key: self.messages[int(id)][key] for key in ("message_scene", "peer_id", "message_seq", "sender_id")}
        await self._emit("message_recall", operator_id=person, display_suffix="", **fields)

    async def sign_out(self):
        self.is_online = False
        await self._emit("bot_offline", reason="你的账号已在别处登录")

    async def sign_in(self):
        self.is_online = True

    async def repeat(self):
        await until(lambda: self.socket is not None and not self.socket.closed)
        await self.socket.send_json(self.last)

    async def drop(self):
        await self.socket.close()

    def _kept(self, person, peer, group, segments):
        message = {"peer_id": peer, "message_seq": next(self.ids), "sender_id": person, "time": int(time.time())}
        if group:
            about = {"group_id": group, "group_name": f"群{group}", "member_count": 3, "max_member_count": 200}
            about |= {"remark": "", "created_time": 0, "description": "", "question": "", "announcement": ""}
            message |= {"message_scene": "group", "group": about, "group_member": self._member(group, person)}
        else:
            friend = {"user_id": peer, "nickname": self.name_of(peer, None), "sex": "unknown", "qid": "", "remark": ""}
            friend["category"] = {"category_id": 0, "category_name": "我的好友"}
            message |= {"message_scene": "friend", "friend": friend}
        return self.messages.setdefault(message["message_seq"], message | {"segments": segments})

    def _member(self, group, person):
        if not (known := self.groups[group].get(person)):
            raise Failed("群成员不存在")
        member = {"user_id": person, "nickname": f"QQ用户{person}", "sex": "unknown", "group_id": group, "title": ""}
        member |= {"card": known["name"], "level": 1, "role": known["role"], "join_time": 0, "last_sent_time": 0}
        return member | {"shut_up_end_time": known["muted_until"] or None}

    def _log(self, lines):
        self.logs[id := f"res{next(self.ids)}"] = [
            {"message_seq": 0, "sender_name": name, "avatar_url": "", "time": 0}
            | {"segments": [segment("text", text=said) if isinstance(said, str) else self._log(said)]}
            for name, said in lines
        ]
        return segment("forward", forward_id=id, title="群聊的聊天记录", preview=[], summary="查看转发消息")

    # What Athena may call

    async def on_get_login_info(self):
        return {"uin": HER, "nickname": "Marit"}

    async def on_get_user_profile(self, user_id):
        return {"nickname": self.name_of(user_id, None)}

    async def on_get_group_member_list(self, group_id, no_cache=False):
        return {"members": [self._member(group_id, each) for each in self.groups[group_id]]}

    async def on_get_group_member_info(self, group_id, user_id):
        return {"member": self._member(group_id, user_id)}

    async def on_get_message(self, message_scene, peer_id, message_seq):
        found = self.messages.get(message_seq, {})
        if (found.get("message_scene"), found.get("peer_id")) != (message_scene, peer_id):
            raise Failed("消息不存在")
        return {"message": found}

    async def on_get_forwarded_messages(self, forward_id):
        return {"messages": self.logs[forward_id]}

    async def on_send_group_message(self, group_id, message):
        return self._sent(group_id, group_id, message)

    async def on_send_private_message(self, user_id, message):
        return self._sent(user_id, None, message)

    def _sent(self, to, group, written):
        fault = self.fault_in(group)
        message = Message.from_elements(written)
        data = {each["type"]: each["data"] for each in written}
        ats = [each.data["user_id"] for each in message if each.type == "mention"]
        self.expect(set(data) <= {"text", "reply", "image", "record", "mention"}, f"Her text became {set(data)}")
        words = (
            f"@{self.name_of(each.data['user_id'], group)}" if each.type == "mention" else each.data.get("text", "")
            for each in message
        )
        id = self._kept(HER, to, group, [each for each in written if each["type"] == "text"])["message_seq"]
        picture = base64.b64decode(data.get("image", {}).get("uri", "").removeprefix("base64://"))
        quotes = data.get("reply", {}).get("message_seq")
        self.show(to, "".join(words), id=id, quotes=quotes, picture=picture, mentions=ats)
        if fault:
            raise TimeoutError
        return {"message_seq": id, "time": int(time.time())}

    async def on_send_group_message_reaction(self, group_id, message_seq, reaction, reaction_type="face", is_add=True):
        emoji = chr(int(reaction)) if reaction_type == "emoji" else reaction
        self.did("react", group_id, id=str(message_seq), emoji=emoji)
        await self.react(HER, group_id, message_seq, reaction, is_add)

    async def on_send_group_nudge(self, group_id, user_id):
        self.did("poke", group_id, person=user_id)
        await self.poke(HER, group_id, user_id)

    async def on_send_friend_nudge(self, user_id, is_self=False):
        self.did("poke", user_id, person=HER if is_self else user_id)
        await self.poke(HER, None, user_id)

    async def on_recall_group_message(self, group_id, message_seq):
        self.did("withdraw", group_id, id=str(message_seq))
        await self.recall(HER, message_seq)

    async def on_recall_private_message(self, user_id, message_seq):
        await self.on_recall_group_message(user_id, message_seq)


_OF_A_QUOTE = ("message_seq", "sender_id", "time", "segments")
