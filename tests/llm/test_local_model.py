"""Which local model is chosen, and what is said before it is fetched. The hub is a stand-in on loopback."""

import json

import pytest
from huggingface_hub import constants

from athena.launch import model_files
from personas.errors import AthenaError
from tests.support.serving import serving

SMOLLM3 = {
    "config.json": {"model_type": "smollm3", "vocab_size": 128_256},
    "model.safetensors.index.json": {"weight_map": {"a": "one.safetensors", "b": "two.safetensors"}},
}


class Stopped(Exception):
    """Where a real download would begin."""


@pytest.fixture
def hub(settings, tmp_path, monkeypatch):
    """Its files by address. A number is the size of a large one."""
    files = {}

    def answer(request):
        file = files.get(request.path.replace("/resolve/main", "").lstrip("/"))
        if file is None:
            return 403, {}, b""
        content = b"" if isinstance(file, int) else json.dumps(file).encode()
        size = file if isinstance(file, int) else len(content)
        about = {"X-Repo-Commit": "a" * 40, "ETag": f'"{size}"', "X-Linked-Size": str(size)}
        return 200, about, content if request.command == "GET" else b""

    with serving(answer) as server:
        server.RequestHandlerClass.do_HEAD = server.RequestHandlerClass.do_GET
        monkeypatch.setattr(constants, "ENDPOINT", server.url)
        address = server.url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", address)
        settings.ATHENA_CACHE, settings.ATHENA_LOCAL_MODEL = tmp_path, ""
        yield files


def told_before_the_download():
    told = []

    def report(line):
        told.append(line)
        if "of memory" in line:
            raise Stopped

    with pytest.raises(Stopped):
        model_files.choose(report)
    return told


def test_the_default_says_its_size_memory_and_speed_first(hub):
    hub[model_files.QWEN] = 1_830_000_000
    [line] = told_before_the_download()
    assert "Qwen3-1.7B-Q8_0 is a download of 1.8 GB and needs about 3.4 GB of memory" in line
    assert "2.7 tokens a second" in line


def test_where_the_hub_refuses_the_default_it_falls_back_and_says_so(hub):
    shards = {"one.safetensors": 5_000_000_000, "two.safetensors": 1_200_000_000}
    hub |= {f"{model_files.SMOLLM}/{name}": file for name, file in (SMOLLM3 | shards).items()}
    why, needs = told_before_the_download()
    assert why == "The model hub refuses Qwen/Qwen3-1.7B-GGUF (403). Falling back to HuggingFaceTB/SmolLM3-3B."
    assert "a download of 6.2 GB and needs about 4.9 GB" in needs


def test_the_operator_can_name_a_file_here_or_on_the_hub(hub, settings, tmp_path):
    hub["some/model/small.gguf"] = "weights"
    (mine := tmp_path / "我的 模型.gguf").touch()
    for named, name, content in ((str(mine), "我的 模型", ""), ("some/model/small.gguf", "small", '"weights"')):
        settings.ATHENA_LOCAL_MODEL = named
        chosen = model_files.choose(print)
        assert (chosen.name, chosen.path.read_text()) == (name, content)


@pytest.mark.parametrize(
    ("named", "cause"),
    [
        ("/nowhere/model.gguf", "neither a file nor"),
        ("llama3", "neither a file nor"),
        ("not a/name", "not the name of a repository"),
        ("some/gated/model.gguf", "refuses some/gated"),
        ("some/other", "Name a GGUF file of this model"),
    ],
)
def test_a_model_that_was_named_and_cannot_be_had_has_no_fallback(hub, settings, named, cause):
    hub["some/other/config.json"] = {"model_type": "mamba"}
    settings.ATHENA_LOCAL_MODEL = named
    with pytest.raises(AthenaError, match=cause):
        model_files.choose(print)
