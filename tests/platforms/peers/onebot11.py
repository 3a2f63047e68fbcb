"""Our own bridge, which sends the frames that NapCat's source builds (NapNeko/NapCatQQ, packages/napcat-onebot).

NoneBot's adapter must accept each event, and it is what reads her messages. `person` and `by` are QQ numbers, and
`whom` is her unless it is given.
"""

import asyncio
import base64
import time

import aiohttp
from nonebot.adapters.onebot.v11 import Adapter, Message, MessageSegment, event
from peers.base import HER, until
from peers.qq import QQ, Failed, segment


class Peer(QQ):
    socket = None

    async def settings(self):
        return {"media_hosts": self.url}

    async def dial(self, url, token):
        headers = {"Authorization": f"Bearer {token}", "X-Self-ID": str(HER), "X-Client-Role": "Universal"}
        self.dialling = asyncio.create_task(self._stay_connected(url, headers))

    async def _stay_connected(self, url, headers):
        async with aiohttp.ClientSession(headers=headers) as session:
            while True:
                async with session.ws_connect(url) as self.socket:
                    meta = {"post_type": "meta_event", "meta_event_type": "lifecycle", "sub_type": "connect"}
                    await self._emit(event.LifecycleMetaEvent, meta)
                    async for frame in self.socket:
                        await self._answer(**frame.json())
                await asyncio.sleep(0.2)

    async def _answer(self, action, params, echo):
        self.calls.append(action)
        if action in self.unanswered:
            return
        answer = {"status": "ok", "retcode": 0, "data": None, "message": "", "wording": "", "echo": echo}
        try:
            answer["data"] = await getattr(self, f"on_{action}")(**params)
        except Failed as error:  # NapCat answers 1200 to whatever an action throws
            answer |= {"status": "failed", "retcode": 1200, "message": str(error), "wording": str(error)}
        except (AttributeError, TypeError) as error:
            self.objections.append(f"NapCat does not take {action} with {params}: {error}")
            answer |= {"status": "failed", "retcode": 1404}
        if not self.socket.closed:
            await self.socket.send_json(answer | {"stream": "normal-action"})

    async def _emit(self, kind, fields):
        frame = {"time": int(time.time()), "self_id": HER} | fields
        self.expect(type(Adapter.json_to_event(dict(frame))) is kind, f"NoneBot does not take {frame}")
        await until(lambda: self.socket and not self.socket.closed)
        await self.socket.send_json(frame)
        self.last = kind, frame

    async def _notice(self, kind, notice_type, person, group=None, **more):
        place = {"group_id": group} if group else {}
        await self._emit(kind, {"post_type": "notice", "notice_type": notice_type, "user_id": person} | place | more)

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
        """`segments` come after the text, as NapCat's own. `unnoticed` is for what was said before she came."""
        array = [segment("reply", id=str(quotes))] * bool(quotes) + [segment("at", qq=str(HER))] * mentions
        array += [segment("text", text=" " * mentions + text)] * bool(text) + list(segments)
        if picture:
            array.append(segment("image", summary="", file="a.png", sub_type=0, url=self.host(picture), file_size="9"))
        sender = await self.member(person, group, name, role)
        frame = self._kept(person, group, array, sender["name"], sender["role"])
        if not (group or segments):  # NapCat can be set to either form, so private chats get the other
            frame = frame | {"message": frame["raw_message"], "message_format": "string"}
        if not unnoticed:
            await self._emit(event.GroupMessageEvent if group else event.PrivateMessageEvent, frame)
        return str(frame["message_id"])

    async def forward(self, person, lines, group=None, name=None):
        """A merged forward of [name, text] lines, where a text may be a list of such lines in turn."""
        self.logs[id := str(7_400_000_000_000_000_000 + next(self.ids))] = self._log(lines)
        return await self.say(person, group=group, name=name, segments=[segment("forward", id=id)])

    async def voice(self, person, sound, group=None, name=None, converts=True):
        """`sound` is base64 of what `get_record` makes. LLOneBot, as it comes, does not hand that over."""
        self.files[file := f"{next(self.ids)}.amr"] = sound if converts else None
        record = segment("record", file=file, path=f"/ptt/{file}", url=self.host(b"\x02#!SILK_V3"), file_size="9")
        return await self.say(person, group=group, name=name, segments=[record])

    async def poke(self, person, group=None, whom=HER):
        words = [{"type": "qq", "uid": "u_a"}, {"type": "nor", "txt": "戳了戳"}, {"type": "qq", "uid": "u_b"}]
        fields = {"sub_type": "poke", "target_id": whom, "raw_info": words} | ({} if group else {"sender_id": person})
        friend = whom if person == HER else person
        await self._notice(event.PokeNotifyEvent, "notify", person if group else friend, group, **fields)

    async def react(self, person, group, id, face="76", is_add=True):
        """`face` is a face's id, or an emoji's code point."""
        fields = {"message_id": int(id), "likes": [{"emoji_id": str(face), "count": 1}], "is_add": is_add}
        await self._notice(event.NoticeEvent, "group_msg_emoji_like", person, group, **fields)

    async def join(self, person, group, name=None):
        await self.member(person, group, name)
        fields = {"sub_type": "approve", "operator_id": 0}
        await self._notice(event.GroupIncreaseNoticeEvent, "group_increase", person, group, **fields)

    async def leave(self, person, group, unnoticed=False):
        self.groups[group].pop(person, None)
        if not unnoticed:
            fields = {"sub_type": "leave", "operator_id": 0}
            await self._notice(event.GroupDecreaseNoticeEvent, "group_decrease", person, group, **fields)

    async def ban(self, by, group, seconds, whom=HER, unnoticed=False):
        """No seconds lift it, and `whom=0` is everyone."""
        self.note_ban(group, whom, seconds)
        fields = {"sub_type": "ban" if seconds else "lift_ban", "duration": -1 if seconds and not whom else seconds}
        if not unnoticed:
            await self._notice(event.GroupBanNoticeEvent, "group_ban", whom, group, operator_id=by, **fields)

    async def promote(self, group, whom=HER, is_admin=True):
        await self.member(whom, group, role="admin" if is_admin else "member")
        change = "set" if is_admin else "unset"
        await self._notice(event.GroupAdminNoticeEvent, "group_admin", whom, group, sub_type=change)

    async def rename(self, person, group, name):
        fields = {"card_new": name, "card_old": self.name_of(person, group)}
        await self.member(person, group, name)
        await self._notice(event.NoticeEvent, "group_card", person, group, **fields)

    async def recall(self, person, id, group=None):
        if group:
            fields = {"operator_id": person, "message_id": int(id)}
            await self._notice(event.GroupRecallNoticeEvent, "group_recall", person, group, **fields)
        else:
            await self._notice(event.FriendRecallNoticeEvent, "friend_recall", person, message_id=int(id))

    async def sign_out(self, unnoticed=False):
        self.is_online = False
        if not unnoticed:
            await self._notice(event.NoticeEvent, "bot_offline", HER, tag="下线通知", message="你的账号已在别处登录")
        await self._beat()

    async def sign_in(self):
        self.is_online = True
        await self._beat()

    async def repeat(self):
        await self._emit(*self.last)

    async def drop(self):
        await self.socket.close()

    async def _beat(self):
        status = {"status": {"online": self.is_online, "good": True}, "interval": 30000}
        await self._emit(event.HeartbeatMetaEvent, {"post_type": "meta_event", "meta_event_type": "heartbeat"} | status)

    def _kept(self, person, group, array, name, role="member"):
        id, raw = next(self.ids), str(Message(MessageSegment(**each) for each in array))
        frame = {"self_id": HER, "user_id": person, "time": int(time.time()), "real_seq": str(id), "font": 14}
        frame |= dict.fromkeys(("message_id", "message_seq", "real_id"), id)
        frame |= {"post_type": "message_sent" if person == HER else "message", "message_format": "array"}
        frame |= {"message": array, "raw_message": raw, "message_type": "private", "sub_type": "friend"}
        frame["sender"] = {"user_id": person, "nickname": name, "card": ""}
        if group:
            frame |= {"message_type": "group", "sub_type": "normal", "group_id": group, "group_name": f"群{group}"}
            frame["sender"] |= {"nickname": f"QQ用户{person}", "card": name, "role": role}
        self.messages[id] = frame
        return frame

    def _log(self, lines):
        def content(said):
            return segment("text", text=said) if isinstance(said, str) else inner(said)

        def inner(said):
            return segment("forward", id=str(next(self.ids)), content=self._log(said))

        return [self._kept(1094950020, None, [content(said)], name) for name, said in lines]

    # What Athena may call

    async def on_can_send_image(self):
        return {"yes": True}

    on_can_send_record = on_can_send_image

    async def on_get_group_list(self):
        return [
            {"group_id": id, "group_name": f"群{id}", "member_count": len(all), "group_all_shut": -(id in self.hushed)}
            for id, all in self.groups.items()
            if id
        ]

    async def on_get_group_member_list(self, group_id):
        return [await self.on_get_group_member_info(group_id, each) for each in self.groups[group_id]]

    async def on_get_group_member_info(self, group_id, user_id):
        if not (known := self.groups[group_id].get(user_id)):
            raise Failed(f"群({group_id})成员{user_id}不存在")
        fields = {"card": known["name"], "role": known["role"], "shut_up_timestamp": known["muted_until"]}
        return {"group_id": group_id, "user_id": user_id, "nickname": f"QQ用户{user_id}", "is_robot": False} | fields

    async def on_get_stranger_info(self, user_id):
        return {"user_id": user_id, "nickname": self.groups[None].get(user_id, {}).get("name", f"QQ用户{user_id}")}

    async def on_get_msg(self, message_id):
        if message_id not in self.messages:
            raise Failed("消息不存在")
        return self.messages[message_id]

    async def on_get_forward_msg(self, message_id=None, id=None):
        if (message_id or id) not in self.logs:
            raise Failed("消息已过期或者为内层消息，无法获取转发消息")
        return {"messages": self.logs[message_id or id]}

    async def on_get_record(self, file, out_format):
        return {"file": f"/ptt/{file}.{out_format}"} | ({"base64": self.files[file]} if self.files[file] else {})

    async def on_send_group_msg(self, group_id, message):
        return await self._sent(group_id, group_id, message)

    async def on_send_private_msg(self, user_id, message):
        return await self._sent(user_id, None, message)

    async def _sent(self, to, group, written):
        fault = self.fault_in(group)
        message = Message(written if isinstance(written, str) else [MessageSegment(**each) for each in written])
        data, ats = {each.type: each.data for each in message}, [each.data["qq"] for each in message["at"]]
        self.expect(set(data) <= {"text", "reply", "image", "record", "at"}, f"Her text became {set(data)}")
        self.expect("all" not in ats and (group or not ats), f"She mentioned {ats}")
        words = (
            f"@{self.name_of(each.data['qq'], group)}" if each.type == "at" else each.data.get("text", "")
            for each in message
        )
        id = self._kept(HER, group, written, "Marit")["message_id"]
        picture = base64.b64decode(data.get("image", {}).get("file", "").removeprefix("base64://"))
        self.show(to, "".join(words), id=id, quotes=data.get("reply", {}).get("id"), picture=picture, mentions=ats)
        self.messages[id]["target_id"] = to
        return await self.drop() if fault else {"message_id": id}

    async def on_set_msg_emoji_like(self, message_id, emoji_id):
        group = (await self.on_get_msg(message_id))["group_id"]
        self.did("react", group, id=str(message_id), emoji=chr(int(emoji_id)) if len(emoji_id) > 3 else emoji_id)
        await self.react(HER, group, message_id, emoji_id)
        return {"result": 0, "errMsg": ""}

    async def on_group_poke(self, group_id, user_id):
        self.did("poke", group_id, person=user_id)
        await self.poke(HER, group_id, user_id)

    async def on_friend_poke(self, user_id):
        self.did("poke", user_id, person=user_id)
        await self.poke(HER, None, user_id)

    async def on_delete_msg(self, message_id):
        if (message := await self.on_get_msg(message_id))["user_id"] != HER:
            raise Failed("撤回失败")
        self.did("withdraw", message["target_id"], id=str(message_id))
        await self.recall(HER if "group_id" in message else message["target_id"], message_id, message.get("group_id"))

    async def on_set_input_status(self, user_id, event_type):
        self.expect(event_type == 1, "Any other status is not typing")
        self.typing.append(user_id)
