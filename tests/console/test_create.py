import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile

from athena.llm.models import ModelCall
from athena.mind.models import Turn
from athena.upkeep import persona_files
from memory.forgetting.service import forget_messages
from personas.models import Persona
from tests.conftest import FILES
from tests.console.conftest import HER, words_of
from tests.support.pictures import picture_of
from tests.support.scripted_model import calls, says

EDIT = f"{HER}edit/"


def files():
    return Persona.objects.get(slug="iris").files


def rehearsed(console, soul="I am Iris. I adore umbrellas."):
    return words_of(console.post(f"{EDIT}rehearse/", {"base": 1, "soul": soul, "turn": Turn.objects.first().pk}))


@pytest.mark.parametrize(
    ("name", "slug"), [("Iris", "iris-2"), ('no: "$name" #1', "no-name-1"), ("小满", "小满"), ("🐝", "persona")]
)
def test_a_template_takes_any_name(console, name, slug):
    written = {"new-name": name, "new-starter": "tutor", "new-language": "en", "new-about": "I charge $5."}
    assert console.post("/admin/new/", written, follow=True).context["persona"].slug == slug
    made = Persona.objects.get(slug=slug)
    assert (made.name, "I charge $5." in made.soul) == (name, True)


def test_her_download_uploads_as_a_copy_and_a_bad_upload_says_why(console):
    def upload(name, content):
        return console.post("/admin/new/import/", {"chosen": SimpleUploadedFile(name, content)}, follow=True)

    preview = upload("iris.zip", console.get(f"{HER}export/file/").content)
    assert Persona.objects.count() == 1
    console.post("/admin/new/import/", {"upload": preview.context["upload"], "confirm": ""})
    assert Persona.objects.get(slug="iris-2").files == FILES
    assert "no character card" in upload("photo.png", picture_of("red")).text
    assert Persona.objects.count() == 2


def test_errors_are_given_by_line_for_each_file_and_the_draft_is_kept(console, model):
    draft = {"base": 1, "soul": "Iris is a beekeeper.", "manner": "a: 1\r\nb: [x", "episodes": "episodes:\n  - id: x"}
    response = console.post(EDIT, draft)
    for remark in (
        "persona.yaml, line 2 not valid YAML",
        "episodes.yaml, line 2 an episode needs",
        "soul.md, line 1 This describes",
    ):
        assert remark in words_of(response)
    assert ("b: [x" in response.text, files()) == (True, FILES)


def test_the_preview_is_the_system_message_that_she_then_gets(console, private, model):
    draft = {"base": 1, "soul": "I am Wren.\r\nI hum.", "lore": "The mill is shut."}
    sections = console.post(f"{EDIT}check/", draft).context["sections"]
    console.post(EDIT, draft)
    assert model.requests == []
    private.say("Hello")
    assert model.requests[0]["messages"][0]["content"] == "\n\n".join(part.text for part, _ in sections)
    assert files()["soul.md"] == "I am Wren.\nI hum."


def test_someone_elses_edit_is_shown_and_not_overwritten_unasked(console, persona):
    opened = {"base": 1, "soul": FILES["soul.md"], "lore": FILES["lore.md"]}
    persona_files.edit(persona, changes={"soul.md": "I am Iris. Theirs."}, author="kim")
    console.post(EDIT, opened | {"lore": "My lore."})
    assert (files()["soul.md"], files()["lore.md"]) == ("I am Iris. Theirs.", "My lore.")

    mine = opened | {"soul": "I am Iris. Mine."}
    assert "+I am Iris. Theirs." in words_of(console.post(EDIT, mine))
    assert files()["soul.md"] == "I am Iris. Theirs."
    console.post(EDIT, mine | {"over": 3})
    assert files()["soul.md"] == "I am Iris. Mine."
    assert "Someone else has changed" in console.post(f"{HER}revisions/1/", {"base": 3}).text


def test_the_api_protects_an_edit_too(api):
    change = {"files": {"soul.md": "I am Iris. Mine."}, "base": 1}
    api.patch("/api/v1/personas/iris/", {"files": {"soul.md": "I am Iris. Theirs."}})
    assert [api.patch("/api/v1/personas/iris/", change | {"base": base}).status_code for base in (1, 2)] == [409, 200]


def test_a_rehearsal_has_the_old_world_and_the_new_soul_and_leaves_only_its_cost(console, private, model, workspace):
    private.give_role("ann", "owner")
    model.will(says("Never."))
    private.say("Do you like umbrellas?")
    private.post("A later message")

    def rows():
        return {
            each: list(each.objects.values())
            for each in apps.get_models()
            if each is not ModelCall and each.__name__ != "Session"
        }

    before = rows()
    model.will(calls("send_message", {"text": "Always!", "valence": 1}))
    assert "Then Never. With your draft Always!" in rehearsed(console)
    then, now = (request["messages"] for request in model.requests)
    assert (now[1], model.requests[1]["tools"]) == (then[1], model.requests[0]["tools"])
    assert ("adore umbrellas" in now[0]["content"], "distrust" in now[0]["content"]) == (True, False)

    model.will(
        calls("persona_decide", {"action": "sleep", "in_minutes": 5}), calls("persona_decide", {"action": "silence"})
    )
    assert "Asked for, and not run: persona_decide" in rehearsed(console)
    assert "She would say nothing" in rehearsed(console)
    assert rows() == before
    assert ModelCall.objects.filter(task="rehearsal").count() == 3


def test_a_rehearsal_is_given_the_old_tool_results(console, private, model, workspace):
    (workspace / "list.txt").write_text("eggs")
    model.will(calls("file_read", {"path": "list.txt"}), says("Eggs."))
    private.say("What is on the list?")
    (workspace / "list.txt").write_text("milk")
    model.will(calls("file_read", {"path": "list.txt"}), says("Eggs, dear."))
    assert "Eggs, dear." in rehearsed(console)
    assert model.tool_results() == [{"success": True, "content": "eggs"}]


def test_a_rehearsal_stops_at_a_bad_draft_a_spent_budget_or_a_forgotten_turn(
    console, private, model, persona, configure
):
    told = private.post("A secret")
    private.work()
    assert "Failed soul.md: is missing or empty" in rehearsed(console, soul=" ")
    configure(daily_token_budget=10)
    assert "Paused Her daily_token_budget" in rehearsed(console)
    forget_messages(persona.pk, {told.pk})
    assert "cannot be rehearsed" in rehearsed(console)
    assert len(model.requests) == 1


def test_a_proposal_is_approved(console, private, model):
    model.will(
        calls("persona_decide", {"action": "revise_soul", "old": "distrust", "new": "forgive", "note": "It rained"})
    )
    private.say("Come outside")
    assert "She would like to change her soul" in console.get(HER).text
    proposal = console.get(f"{HER}proposals/").context["rows"][0][0]
    console.post(f"{HER}proposals/", {"proposal": proposal.pk, "approve": ""})
    assert "forgive umbrellas" in files()["soul.md"]


def test_deleting_her_takes_her_slug(console):
    console.post(f"{EDIT}delete/", {"slug": "irs"})
    assert Persona.objects.exists()
    assert "Welcome to Athena" in console.post(f"{EDIT}delete/", {"slug": "iris"}, follow=True).text
    assert not Persona.objects.exists()


def test_the_export_page_says_first_what_a_card_cannot_carry(console):
    before_the_buttons = words_of(console.get(f"{HER}export/")).partition("Her folder (.zip)")[0]
    assert "A card does not carry Her settings, stickers, appearance" in before_the_buttons
    assert "only as a list to read, which an import does not load" in before_the_buttons
