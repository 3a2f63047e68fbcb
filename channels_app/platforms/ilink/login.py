"""Signing in by a QR code, which the console draws."""

import asyncio

from athena.core.phrases import phrase
from channels_app.platforms.ilink.api import ILinkApi
from channels_app.platforms.interface import Link, SignInRefused

_QUESTION = phrase("Enter the number that WeChat shows on your phone.")
_DEAD_ENDS = {
    "verify_code_blocked": phrase("The number was wrong too often."),
    "binded_redirect": phrase("This WeChat account is already bound to a bot. Remove that one in WeChat first."),
}


async def sign_in(link: Link) -> None:
    """A code that expires is replaced, until one is confirmed."""
    while True:
        api = ILinkApi(link.session, link.settings["api_url"])
        code, status = await api.post("get_bot_qrcode?bot_type=3", {"local_token_list": []}), "wait"
        while status != "expired":
            what_for = phrase("Scan this with WeChat.") if status == "wait" else phrase("Now confirm on your phone.")
            await link.waiting(what_for, code_to_scan=code["qrcode_img_content"])
            await asyncio.sleep(1)
            number = {"verify_code": await link.ask(_QUESTION)} if status == "need_verifycode" else {}
            answer = await api.get("get_qrcode_status", qrcode=code["qrcode"], **number)
            status = answer.get("status", "wait")
            if status == "confirmed":
                address = answer.get("baseurl") or api.address
                return await link.keep_secrets(session=answer["bot_token"], address=address, bot=answer["ilink_bot_id"])
            if status in _DEAD_ENDS:
                raise SignInRefused(_DEAD_ENDS[status])
            if answer.get("redirect_host"):
                api.address = f"https://{answer['redirect_host']}"
