import html
import re

import pytest
from django.test import Client

from athena.console.sign_in import built_in, new_link

HER = "/admin/p/iris/"


def words_of(response):
    """What a reader would see."""
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", response.text)).split())


def signed_in(*, read_only=False):
    client = Client()
    client.get(new_link(built_in(read_only=read_only)))
    return client


@pytest.fixture
def console(persona):
    return signed_in()
