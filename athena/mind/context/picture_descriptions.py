"""Having a model describe the pictures that a turn looks at, so that she can remember them and follow without sight."""

import logging
from collections.abc import Sequence

from django.core.cache import cache

from athena.core.language import speaking, tr
from athena.core.queue import enqueue
from athena.core.templates import environment
from athena.core.text import clip, storable
from athena.llm import completion, lessons, routing
from athena.llm.models import Task
from athena.llm.types import Profile, Request
from channels_app import media
from channels_app.models import Attachment
from memory.amendments import amending
from personas.errors import AthenaError, Conflict

DESCRIBE = "athena.mind.tasks.describe_pictures"
LONGEST = 200  # tokens
_TRIED_AGAIN_AFTER = 600  # seconds

logger = logging.getLogger(__name__)


def can_see(profile: Profile) -> bool:
    return lessons.apply(profile, lessons.recall(profile)).can_see


def describe_soon(attachment_ids: Sequence[int]) -> None:
    """If the task is lost, the next turn that looks at them asks again."""
    if attachment_ids:
        enqueue(DESCRIBE, [list(attachment_ids)], queue="background")


def describe(attachment_ids: Sequence[int]) -> bool:
    """Returns whether any got a description. A failure costs only that."""
    wanted = Attachment.objects.filter(pk__in=attachment_ids, description="", content__isnull=False)
    return sum(map(_describe, wanted.select_related("message__channel__persona"))) > 0


def _describe(picture: Attachment) -> bool:
    channel = picture.message.channel
    try:
        description = media.known_description(channel.persona_id, picture) or _ask(picture)
    except AthenaError as error:
        logger.info("A picture was not described: %s", error)
        return False
    if description:
        with amending(channel, pk=picture.message_id):
            Attachment.objects.filter(pk=picture.pk).update(description=description)
    return bool(description)


def _ask(picture: Attachment) -> str:
    channel = picture.message.channel
    # With no route, pictures go only to the model that is shown them anyway.
    has_a_route = routing.route_for(Task.VISION, channel.persona_id) is not None
    task, own = (Task.VISION, None) if has_a_route else (Task.REPLY, channel.endpoint_id)
    profiles = list(filter(can_see, routing.profiles_for(task, channel.persona_id, own)))
    if not (
        profiles and cache.add(f"describing:{channel.persona_id}:{picture.digest or picture.pk}", 1, _TRIED_AGAIN_AFTER)
    ):
        return ""
    with speaking(channel.persona.language):
        wish = environment("prompt").get_template("describing.jinja").render().strip()
        request = Request(tr("You describe pictures."), wish, pictures=[bytes(picture.content or b"")])

    def compose(profile: Profile) -> Request:
        if not profile.can_see:  # it has just refused the picture, and would only guess
            raise Conflict("The model cannot see pictures.")
        return request

    job = completion.ModelJob(channel.persona_id, Task.VISION, profiles, compose, str(channel.key), is_retried=False)
    return clip(" ".join(storable(completion.complete(job).text).split()), LONGEST)
