"""An operator's ComfyUI workflow, with {{prompt}}, {{seed}} and {{reference}} filled in."""

import hashlib
import json
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from athena.core.database import release_connection
from athena.core.language import tr, tr_phrase
from athena.core.leases import LeaseLost
from athena.core.phrases import phrase
from athena.tools.models import Service
from athena.tools.services.service_client import ServiceFailed, request
from personas.errors import OutcomeUnknown

POLL_SECONDS, LONGEST_SECONDS = 1.0, 2 * 3600
LONGEST_SILENCE = 300
MOST_BYTES = 200 << 20
_MOVING = (".mp4", ".webm", ".gif", ".webp")


def filled(service: Service, prompt: str, reference: bytes | None) -> Any:
    """Value by value, so that her words stay one string."""
    values: dict[str, Any] = {"{{seed}}": secrets.randbits(48)}
    if "{{reference}}" in json.dumps(service.workflow):
        if reference is None:
            raise ServiceFailed("This workflow makes only pictures of her, and needs her reference picture.")
        file = (f"athena-{hashlib.sha256(reference).hexdigest()[:16]}.jpg", reference, "image/jpeg")
        try:
            values["{{reference}}"] = request(service, "POST", "/upload/image", files={"image": file}).at("name")
        except OutcomeUnknown as error:  # nothing has been ordered yet
            raise ServiceFailed(str(error)) from None

    def fill(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: fill(each) for key, each in value.items()}
        return values.get(value, value.replace("{{prompt}}", prompt)) if isinstance(value, str) else value

    return fill(service.workflow)


def submit(service: Service, graph: Any) -> str:
    return str(request(service, "POST", "/prompt", json={"prompt": graph, "client_id": "athena"}).at("prompt_id"))


def wait_for(service: Service, ticket: str, *, wants_video: bool, is_wanted: Callable[[], bool]) -> bytes:
    started = heard_at = time.monotonic()
    while is_wanted():
        release_connection()
        try:
            # The queue first: an entry moves from there to the history, and must not be missed in between.
            queue = request(service, "GET", "/queue").at()
            is_queued = any(each[1] == ticket for part in ("queue_running", "queue_pending") for each in queue[part])
            entry = request(service, "GET", f"/history/{quote(ticket, safe='')}").at().get(ticket)
            file = _file_in(entry, wants_video) if entry else None
            if file:
                where = {key: file.get(key, "") for key in ("filename", "subfolder", "type")}
                return request(service, "GET", "/view", params=where, seconds=300, most=MOST_BYTES).content
        except (ServiceFailed, OutcomeUnknown) as error:
            if time.monotonic() - heard_at > LONGEST_SILENCE:
                raise OutcomeUnknown(str(error)) from None
        else:
            heard_at = time.monotonic()
            if entry:
                raise ServiceFailed(phrase("ComfyUI made nothing. {}", _complaint_in(entry)))
            if not is_queued or heard_at - started > LONGEST_SECONDS:
                raise OutcomeUnknown(
                    tr("ComfyUI took too long.") if is_queued else tr_phrase("ComfyUI no longer knows of it.")
                )
        time.sleep(POLL_SECONDS)
    with suppress(
        ServiceFailed, OutcomeUnknown
    ):  # not /interrupt, which would stop whatever is running, whoever's it is
        request(service, "POST", "/queue", json={"delete": [ticket]})
    raise LeaseLost


def _file_in(entry: Any, wants_video: bool) -> Any:
    if entry.get("status", {}).get("status_str") == "error":
        return None
    lists = (each for node in entry.get("outputs", {}).values() for each in node.values() if isinstance(each, list))
    files = [each for found in lists for each in found if isinstance(each, dict) and "filename" in each]
    files = [each for each in files if each["filename"].lower().endswith(_MOVING) or not wants_video]
    return min(files, key=lambda each: each.get("type") != "output", default=None)  # saved, before previewed


def _complaint_in(entry: Any) -> str:
    errors = (data for name, data in entry.get("status", {}).get("messages", []) if name == "execution_error")
    return next((str(each.get("exception_message"))[:400] for each in errors), "Its workflow saves no such file.")
