import json

import pytest

from athena.llm.embedders import Embedder
from athena.llm.failures import CallFailed
from athena.llm.types import Profile
from tests.support.serving import serving

TEXTS = [str(number) for number in range(70)]
DASHSCOPE = (
    "<400> InternalError.Algo.InvalidParameter: Value error, batch size is invalid, it should not be larger than 10."
    ": input.contents"
)


def provider(status, message, refuses):
    def answer(request):
        request.texts = json.loads(request.body)["input"]
        if refuses(request.texts):
            cause = {"message": message.format(len(request.texts))}
            return status, {}, cause | {"code": 20042, "data": None} if status == 413 else {"error": cause}
        return 200, {}, {"data": [{"index": at, "embedding": [1, int(text)]} for at, text in enumerate(request.texts)]}

    return serving(answer)


def embed_at(server):
    """Returns the sizes of the requests that it took."""
    server.seen.clear()
    vectors = Embedder(None, Profile("embedder", server.url, "model", "", 8192)).embed(TEXTS)
    assert [str(round(second / first)) for first, second in vectors] == TEXTS
    return [len(each.texts) for each in server.seen]


@pytest.mark.parametrize(
    ("status", "message", "most", "refused", "taken"),
    [
        (400, DASHSCOPE, 10, [70], [10] * 7),
        (413, "input batch size {} > maximum allowed batch size 64", 64, [70], [64, 6]),
        (422, "Too much.", 20, [70, 35], [18, 18, 18, 16]),
    ],
    ids=["DashScope", "SiliconFlow", "unstated"],
)
def test_a_refused_batch_is_split_and_its_size_remembered(db, status, message, most, refused, taken):
    with provider(status, message, lambda texts: len(texts) > most) as server:
        assert embed_at(server) == refused + taken
        assert embed_at(server) == taken


def test_a_refusal_of_one_text_teaches_no_size(db):
    forbidden = {"3"}
    with provider(400, "Inappropriate content.", forbidden.intersection) as server:
        with pytest.raises(CallFailed, match="Inappropriate"):
            embed_at(server)
        forbidden.clear()
        assert embed_at(server) == [70]


def test_a_bad_key_is_not_tried_again_in_smaller_batches(db):
    with provider(401, "Bad key.", bool) as server, pytest.raises(CallFailed, match="Bad key"):
        embed_at(server)
    assert len(server.seen) == 1
