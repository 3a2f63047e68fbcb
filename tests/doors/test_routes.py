"""Every route, with every kind of caller. A new route is found by itself, and is for operators unless named here."""

from dataclasses import replace

import pytest
from django.db import connection
from django.test import Client

from athena.mind import switches
from athena.upkeep import operations, persona_files
from athena.upkeep.models import Operation
from channels_app.models import Token
from tests.console.conftest import signed_in
from tests.doors.conftest import BOOKKEEPING, undone, writes
from tests.doors.routes import Call

OPEN_TO_ALL = {"GET /", "GET /healthz", "GET /api/v1/schema/", "GET /api/v1/docs/"}
OPEN_IN_CONSOLE = ("/admin/login/", "/admin/logout/", "/admin/sign-in/", "/admin/language/")
ATTACHMENT, OUTBOX = "GET /api/v1/attachments/{id}/", "GET /api/v1/outbox/"
FOR_ADAPTERS = {ATTACHMENT, OUTBOX} | {
    f"POST /api/v1/{route}/" for route in ("messages", "members", "stimuli", "outbox/{id}/receipt")
}
FOR_CLIENTS = {"POST /api/v1/user-tokens/"}
FOR_EVERY_PERSONA = (
    "/metrics",
    *(f"/api/v1/{route}/" for route in ("endpoints", "routes", "services", "mcp-servers", "skills", "plugins")),
)
REFUSALS = {401, 403, 404}
SECRET = "marquee"  # is in nearly every text of Iris's
long_walk = pytest.mark.heavy("it makes hundreds of requests")


def rest(things):
    """/v1 is walked apart: its views read in a thread."""
    calls = [each for each in things.calls() if not each.path.startswith(("/admin/", "/v1/"))]
    assert len(calls) > 110
    return [each for each in calls if each.route not in OPEN_TO_ALL]


def answer(call, client):
    """A refusal changes nothing and shows nothing. What was allowed is undone."""
    with undone(), writes() as written:
        response = call.by(client)
    if response.status_code in REFUSALS:
        assert (written, SECRET in response.text) == ([], False), call
    return response


def let_in(calls, client, refusals):
    """The routes that were not refused with one of those statuses."""
    return {each.route for each in calls if answer(each, client).status_code not in refusals}


def concerns_all(call):
    return call.path.startswith(FOR_EVERY_PERSONA) or call.route == "POST /api/v1/personas/"


@pytest.fixture
def twin(things):
    twin = persona_files.create(slug="twin", files={"soul.md": "I am her twin."}, author="tests")
    switches.flip("skill:skill0", persona=twin, channel=None, is_on=False)  # skills are shared, and it holds SECRET
    return twin


def test_an_operator_gets_through_every_door_so_the_refusals_below_are_not_for_a_bad_request(things, client_for):
    operator = client_for(scope="operator")
    answers = [(each.route, answer(each, operator)) for each in rest(things) if each.route not in FOR_CLIENTS]
    # 409: the thing is there, in another state. 503: the scripted model is no speech service.
    assert [(route, each.text) for route, each in answers if each.status_code not in (*range(200, 205), 409, 503)] == []


def test_without_a_live_token_nothing_opens_even_for_a_browser_that_is_signed_in(things, client_for):
    calls, revoked = rest(things), client_for("gone", scope="operator")
    Token.objects.filter(name="gone").delete()
    calls += [Call(f"OPTIONS {path}", path) for path in {each.path for each in calls}]
    for stranger in (Client(), revoked, signed_in(read_only=True)):
        assert let_in(calls, stranger, {401}) == set()
    for call in (each for each in things.calls() if each.route in OPEN_TO_ALL):
        response = answer(call, Client())
        assert (response.status_code in REFUSALS, SECRET in response.text, "iris" in response.text) == (False,) * 3


@long_walk
def test_an_adapter_reaches_its_own_routes_on_its_own_platform_and_a_client_one(things, twin, client_for):
    calls = rest(things)
    assert let_in(calls, client_for("qq"), {403}) == FOR_ADAPTERS
    assert let_in(calls, client_for("telegram"), {403}) == set()
    assert let_in(calls, client_for("qq", scope="client"), {403}) == FOR_CLIENTS
    anns = client_for("qq", scope="client").post("/api/v1/user-tokens/", {"user": "ann"}).json()["token"]
    assert let_in(calls, Client(headers={"Authorization": f"Bearer {anns}"}), {403}) == set()
    assert let_in(calls, twins := client_for("qq", persona=twin), {403}) == {OUTBOX}
    assert twins.get("/api/v1/outbox/?persona=iris").json()["results"] == []
    assert client_for("qq").get("/api/v1/outbox/").json()["results"] != []


@long_walk
def test_a_personas_operator_reaches_all_that_is_hers_and_nothing_that_concerns_all(things, persona, client_for):
    calls, hers = rest(things), client_for(scope="operator", persona=persona)
    assert let_in(calls, hers, {403}) == {each.route for each in calls if not concerns_all(each)} - FOR_CLIENTS
    beyond = [
        hers.patch("/api/v1/config/", {"prompt_file": "workspaces/twin/diary.md"}),
        hers.patch("/api/v1/config/", {"web_fetch_hosts": "intranet.invalid:80"}),
        hers.post("/api/v1/switches/", {"subject": "skill:skill0", "is_on": False}),
        hers.post("/api/v1/imports/", things.samples["POST imports/"] | {"slug": "wren"}),
    ]
    assert [each.status_code for each in beyond] == [403] * 4


def test_another_personas_operator_is_refused_whatever_names_her_and_lists_nothing_of_hers(things, twin, client_for):
    calls, twins = rest(things), client_for(scope="operator", persona=twin)
    assert let_in([each for each in calls if each.names_a_persona or concerns_all(each)], twins, {403, 404}) == set()
    unnamed = [each for each in calls if not (each.names_a_persona or concerns_all(each))]
    assert let_in([replace(each, query=each.query | {"persona": "iris"}) for each in unnamed], twins, {403}) == {OUTBOX}
    for call in unnamed:
        shown = answer(call, twins).json()
        assert [each for each in shown.get("results", []) if each.get("slug", each.get("persona")) != "twin"] == [], (
            call
        )
        assert "iris" not in str(shown), call


def every_row():
    names = set(connection.introspection.table_names()) - set(BOOKKEEPING)
    tables = " UNION ALL ".join(f'SELECT t::text FROM "{name}" t' for name in names)
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT md5(t), left(t, 200) FROM ({tables}) every_row (t)")
        return set(cursor.fetchall())


@long_walk
def test_her_ids_under_another_personas_name_show_and_change_nothing_of_hers(things, request, client_for):
    hers = every_row()
    twins = client_for(scope="operator", persona=request.getfixturevalue("twin"))
    for call in (each.in_the_name_of("twin") for each in rest(things)):
        with undone(), writes() as written:
            response = call.by(twins)
            for queued in Operation.objects.filter(persona__slug="twin"):
                operations.run(queued.pk)
            assert (call.method == "GET" and not written) or hers - every_row() == set(), call
        assert SECRET.encode() not in response.content, call
        if "{pk}" in call.route or "{id}" in call.route:
            assert response.status_code in REFUSALS, call


@long_walk
def test_v1_is_for_clients_and_operators_of_that_persona(transactional_db, things, twin, client_for, persona):
    calls = [each for each in things.calls() if each.path.startswith("/v1/")]
    named = {each.route for each in calls if each.names_a_persona}
    assert len(named) == 2

    def statuses(client):
        return {each.route: each.by(client).status_code for each in calls}

    strangers = [Client(), signed_in(read_only=True), Client(headers={"Authorization": "Bearer ath_guess"})]
    twins = [client_for("app", scope=scope, persona=twin) for scope in ("client", "operator")]
    adapter, before = client_for("qq"), every_row()
    assert {status for client in strangers for status in statuses(client).values()} == {401}
    assert set(statuses(adapter).values()) == {403}
    for client in twins:
        assert {route for route, status in statuses(client).items() if status == 403} == named
        assert [each["id"] for each in client.get("/v1/models").json()["data"]] == ["twin"]
    assert every_row() == before
    client_for(scope="operator").post("/api/v1/personas/iris/disable/")  # so that no worker is waited for
    assert sorted(statuses(client_for("app", scope="client", persona=persona)).values()) == [200, 200, 503]


def console(things):
    calls = [each for each in things.calls() if each.path.startswith("/admin/")]
    assert len(calls) > 200
    return [each for each in calls if not each.path.startswith(OPEN_IN_CONSOLE)]


@long_walk
def test_no_token_opens_the_console(things, client_for):
    for client in (client_for(scope=scope) for scope in Token.Scope):
        for call in console(things):
            assert call.by(client).get("Location", "").startswith("/admin/login/"), call


@long_walk
def test_a_read_only_operator_changes_nothing_by_looking_or_by_any_other_method(things):
    viewer = signed_in(read_only=True)
    for call in (each for each in console(things) if each.path != "/admin/password_change/"):  # their own
        for method in ["GET"] if call.method == "GET" else ["POST", "PUT", "PATCH", "DELETE"]:
            with writes() as written:
                status = replace(call, route=f"{method} {call.path}").by(viewer).status_code
            assert (written, status < 500 if method == "GET" else status == 403) == ([], True), (method, call, status)


@long_walk
def test_the_console_finds_nothing_of_hers_under_another_personas_address(things, twin):
    operator = signed_in()
    for call in (each for each in console(things) if "{slug}" in each.route and "{pk}" in each.route):
        own, other = (answer(each, operator).status_code for each in (call, call.in_the_name_of("twin")))
        assert (own, other) == (405, 405) or (own < 404 and other == 404), (call, own, other)
