"""One short talk, as each program exports it."""

from tests.personas.samples import written

TALK = [("Ann", "2024-01-13 15:05", "My boat is red,\nand small."), ("Bob", "2024-01-14 00:07", "我知道: 是的")]
_RULE = "=" * 64


def _whatsapp(first, second):
    return (
        f"{first}Messages and calls are end-to-end encrypted.\n"
        f'{first}Ann changed the subject to "Boats: ours"\n'
        f"{first}Ann: My boat is red,\nand small.\n"
        f"{first}Ann: <Media omitted>\n"
        f"{second}Bob: 我知道: 是的\n"
    ).encode()


def qq_chat(title, *lines):
    return f"{_RULE}\n消息分组:我的群聊\n{_RULE}\n消息对象:{title}\n{_RULE}\n\n" + "".join(
        f"{each}\n\n" for each in lines
    )


def _discord(number, kind, name, time, text):
    author = {"id": str(len(name) + ord(name[0])), "name": name.lower(), "nickname": name}
    return {"id": str(number), "type": kind, "timestamp": time, "content": text, "author": author}


def _qq(number, name, time, text, **more):
    sender = {"uid": f"u_{name}", "uin": str(10000 + ord(name[0])), "name": name}
    return {"id": str(number), "timestamp": time, "sender": sender, "content": {"text": text}, **more}


def _weflow(kind, name, time, text):
    sender = {"isSend": 0, "senderUsername": f"wxid_{name}", "senderDisplayName": name}
    return {"localId": 1, "createTime": time, "type": kind, "content": text} | sender


EXPORTS = {
    "android.txt": _whatsapp("13/01/2024, 15:05 - ", "14/01/2024, 00:07 - "),
    "android-us.txt": _whatsapp("1/13/24, 3:05\u202fPM - ", "1/14/24, 12:07\u202fAM - "),
    "android-es.txt": _whatsapp("13/1/24 3:05 p. m. - ", "14/1/24 12:07 a. m. - "),
    "android-zh.txt": _whatsapp("2024/1/13 下午3:05 - ", "2024/1/14 凌晨12:07 - "),
    "ios-de.txt": _whatsapp("[13.01.24, 15:05:00] ", "[14.01.24, 00:07:00] "),
    "ios-zh.txt": (
        "[2024/1/13 下午3:05:00] 船: \u200e消息和通话已进行端到端加密。\n"
        "[2024/1/13 下午3:05:00] ~\u202fAnn: My boat is red,\nand small.\n"
        "\u200e[2024/1/13 下午3:06:00] Ann: \u200e图像已忽略\n"
        "[2024/1/14 上午12:07:00] Bob: 我知道: 是的 \u200e<这条消息已经过编辑>\n"
    ).encode(),
    "qq.txt": (
        "消息记录（此消息记录为文本格式，不支持重新导入）\n\n"
        + qq_chat(
            "船",
            "2024-01-13 15:04:00 系统消息(10000)\nAnn加入本群。",
            "2024-01-13 15:05:00 【潜水】Ann(20001)\nMy boat is red,\nand small.",
            "2024-01-13 15:06:00 Ann(20001)\n[图片]",
            "2024-01-14 0:07:00 Bob<bob@example.com>\n我知道: 是的",
        )
    ).encode(),
    "qq.json": written(
        {
            "chatInfo": {"name": "船", "type": "group"},
            "messages": [
                _qq(1, "Ann", 1705158300000, TALK[0][2]),
                _qq(2, "Ann", 1705158301000, "Oops", recalled=True),
                _qq(3, "Bob", "2024-01-14T00:07:00.000Z", TALK[1][2]),
            ],
        }
    ),
    "discord.json": written(
        {
            "guild": {"id": "11", "name": "Harbour"},
            "channel": {"id": "22", "type": "GuildTextChat", "name": "boats"},
            "messages": [
                _discord(1, "Default", "Ann", "2024-01-13T16:05:00.123+01:00", TALK[0][2]),
                _discord(2, "ChannelPinnedMessage", "Ann", "2024-01-13T16:06:00+01:00", "Pinned a message."),
                _discord(3, "Reply", "Bob", "2024-01-14T00:07:00+00:00", TALK[1][2]),
            ],
        }
    ),
    "discord.csv": (
        "AuthorID,Author,Date,Content,Attachments,Reactions\n"
        '"5","Ann","2024-01-13T15:05:00.1230000+00:00","My boat is red,\nand small.","",""\n'
        '"5","Ann","2024-01-13T15:06:00.0000000+00:00","","boat.png",""\n'
        '"6","Bob","2024-01-14T00:07:00.0000000+00:00","我知道: 是的","",""\n'
    ).encode(),
    "wechatmsg.csv": (
        "localId,TalkerId,Type,SubType,IsSender,CreateTime,Status,StrContent,StrTime,Remark,NickName,Sender\n"
        '1,7,1,0,0,1705158300,2,"My boat is red,\nand small.",2024-01-13 23:05:00,Ann,A,wxid_a\n'
        "2,7,3,0,0,1705158301,2,<msg><img/></msg>,2024-01-13 23:05:01,Ann,A,wxid_a\n"
        "3,7,1,0,1,1705190820,2,我知道: 是的,2024-01-14 08:07:00,,Bob,wxid_b\n"
    ).encode("utf-8-sig"),
    "pywxdump.csv": (
        "id,MsgSvrID,type_name,is_sender,talker,room_name,msg,src,CreateTime\n"
        '1,91,文本,0,Ann,Ann,"My boat is red,\nand small.",,2024/1/13 15:05\n'
        "2,92,图片,0,Ann,Ann,图片,a.dat,2024/1/13 15:06\n"
        "3,93,文本,1,Bob,Ann,我知道: 是的,,2024-01-14 00:07:00\n"
    ).encode(),
    "weflow.json": written(
        {
            "session": {"wxid": "wxid_Ann", "nickname": "Ann", "type": "私聊"},
            "messages": [
                _weflow("文本消息", "Ann", 1705158300, TALK[0][2]),
                _weflow("图片消息", "Ann", 1705158301, "[图片]"),
                _weflow("文本消息", "Bob", 1705190820, TALK[1][2]),
            ],
        }
    ),
    "table.csv": (
        'time,speaker,text\n2024-01-13 15:05,Ann,"My boat is red,\nand small."\n2024-01-14 00:07,Bob,我知道: 是的\n'
    ).encode(),
    "sheet.csv": (
        "Our talk\n\nDate;Time;Sender;Message;\n"
        '13/01/2024;3:05 PM;Ann;"My boat is red,\nand small.";\n;;;;\n14/01/2024;12:07 AM;Bob;我知道: 是的;\n'
    ).encode(),
}
