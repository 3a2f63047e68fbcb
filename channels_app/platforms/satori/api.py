from typing import Any

from channels_app.platforms import http
from channels_app.platforms.interface import Link

Json = dict[str, Any]


async def call(link: Link, platform: str, her: str, method: str, body: Json) -> http.Answer:
    headers = {"Authorization": f"Bearer {link.settings['token']}", "Satori-Platform": platform, "Satori-User-ID": her}
    url = f"{link.settings['api_url']}/v1/{method}"
    return (await http.request(link.session, "POST", url, headers=headers, json=body)).checked()
