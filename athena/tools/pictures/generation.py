"""Having a service make a work. The request is sent once, whatever becomes of it."""

import base64
import hashlib
from contextlib import suppress
from typing import Any

from athena.core import pictures
from athena.core.language import tr, tr_phrase
from athena.core.leases import Lease
from athena.llm.models import ServiceKind
from athena.tools import jobs
from athena.tools.models import Service, Work
from athena.tools.pictures import comfyui
from athena.tools.services.service_client import NoSuchRoute, ServiceAnswer, counted, request
from athena.tools.web.pages import fetch
from channels_app import media
from personas.errors import AthenaError, Conflict, OutcomeUnknown

SECONDS = 300


def run(work_id: int) -> None:
    jobs.run(Work, work_id, _make)


def _make(work: Work, held: Lease) -> dict[str, Any]:
    service, look = Service.objects.filter(kind=work.kind, is_enabled=True).first(), work.appearance
    if work.ticket and not (service and service.provider == "comfyui"):
        raise OutcomeUnknown(tr("It was ordered from ComfyUI, which is no longer the service."))
    if service is None:
        raise Conflict(tr_phrase("The {} service is off.", work.kind))
    prompt = f"{work.brief.text}\n\nShe looks like this: {look.description}" if look else work.brief.text
    reference = bytes(look.reference) if look and look.reference else None
    if service.provider == "comfyui":
        if not work.ticket:
            graph = comfyui.filled(service, prompt, reference)
            with counted(service, work.persona_id, work.brief.channel):
                work.ticket = comfyui.submit(service, graph)
            with held.fence():
                held.row().update(ticket=work.ticket)
        content = comfyui.wait_for(
            service, work.ticket, wants_video=work.kind == ServiceKind.VIDEO, is_wanted=held.row().exists
        )
    else:
        with counted(service, work.persona_id, work.brief.channel):
            content = _from_openai(service, prompt, reference)
    try:
        media_type = media.video_type(content) if work.kind == ServiceKind.VIDEO else pictures.type_of(content)
    except AthenaError:
        raise OutcomeUnknown(tr("What the service sent is not a picture or a video.")) from None
    return {
        "content": content,
        "media_type": media_type,
        "size": len(content),
        "sha256": hashlib.sha256(content).hexdigest(),
    }


def _order(service: Service, prompt: str, reference: bytes | None) -> ServiceAnswer:
    fields = service.extra_body | {"model": service.model, "prompt": prompt, "n": 1}
    if reference:
        file = {"image": ("reference.jpg", reference, "image/jpeg")}
        with suppress(NoSuchRoute):
            return request(service, "POST", "/images/edits", data=fields, files=file, seconds=SECONDS)
        # Nothing was made. SiliconFlow and Volcengine have only the other route, and take the picture in its body.
        fields["image"] = f"data:image/jpeg;base64,{base64.b64encode(reference).decode()}"
    return request(service, "POST", "/images/generations", json=fields, seconds=SECONDS)


def _from_openai(service: Service, prompt: str, reference: bytes | None) -> bytes:
    answer = _order(service, prompt, reference)
    try:
        made = answer.at("images", 0)  # SiliconFlow's
    except OutcomeUnknown:
        made = answer.at("data", 0)
    try:
        if made.get("b64_json"):
            return base64.b64decode(made["b64_json"])
        return fetch(made["url"], trusted=service.base_url, limit=32 << 20, seconds=120).content
    except (AthenaError, ValueError, KeyError, AttributeError) as error:
        raise OutcomeUnknown(tr("It was made, but could not be fetched: {}.", type(error).__name__)) from None
