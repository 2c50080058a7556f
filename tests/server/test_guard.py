import httpx
import pytest
from starlette.responses import Response
from starlette.testclient import TestClient

from abacist.server import ServerSettings
from abacist.server.guard import Guard
from tests.scripted import ScriptedModel
from tests.server.serving import Client, serving

KEY = "a-key-for-tests"
FRIEND = "https://chat.example"


@pytest.fixture(scope="module")
def locked(sandbox):
    """A client with no key, of a server that has one."""
    settings = {"api_key": f"{KEY}\n", "allowed_hosts": "Maths.example", "allowed_origins": f"{FRIEND}/"}
    with serving(ScriptedModel(), sandbox, **settings) as keyed, Client(keyed.url) as client:
        yield client


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:8000", "127.0.0.1:1", "[::1]:8000"])
def test_loopback_names_are_answered(client, host):
    assert client.get("/healthz", headers={"Host": host}).json() == {"status": "ok"}


@pytest.mark.parametrize(
    "host", ["site.example", "localhost.site.example", "127.0.0.1.example", "a.example@localhost", "0.0.0.0", "[", ""]
)
def test_other_names_are_refused(client, host):
    assert client.get("/v1/models", headers={"Host": host}).json()["error"]["code"] == "host_not_allowed"


@pytest.mark.parametrize(
    ("listed", "host", "status"),
    [
        ("", "abacist:8000", 200),
        ("a.example", "a.example", 200),
        ("a.example", "b.example", 403),
        ("a", "10.0.0.7", 200),
    ],
)
def test_off_loopback_the_list_of_names_is_optional(listed, host, status):
    guard = Guard(Response(), ServerSettings(host="0.0.0.0", api_key=KEY, allowed_hosts=listed))
    assert TestClient(guard).get("/", headers={"Host": host, "Authorization": f"Bearer {KEY}"}).status_code == status


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://site.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"},
    ],
)
def test_other_sites_cannot_drive_the_server(client, headers):
    reply = client.post("/exec", json={"code": "1"}, headers=headers)
    assert (reply.status_code, reply.json()["error"]["code"]) == (403, "origin_not_allowed")
    assert "access-control-allow-origin" not in client.options("/exec", headers=headers).headers


def test_its_own_page_and_links_from_elsewhere_are_allowed(client):
    assert client.get("/v1/models", headers={"Origin": client.url}).status_code == 200
    assert (
        client.get("/docs", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}).status_code == 200
    )


def test_a_listed_site_gets_cors_headers_but_still_needs_the_key(locked):
    asking = {
        "Origin": FRIEND,
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "authorization",
    }
    assert locked.options("/exec", headers=asking).headers["access-control-allow-origin"] == FRIEND
    headers = {"Origin": FRIEND, "Host": "maths.example"}
    assert locked.get("/v1/models", headers=headers).status_code == 401
    assert locked.get("/v1/models", headers=headers | {"Authorization": f"Bearer {KEY}"}).status_code == 200


def test_the_key_guards_every_route_but_the_health_check(locked):
    paths = locked.get("/openapi.json", auth=("anyone", KEY)).json()["paths"]
    statuses = {path: locked.request(method, path).status_code for path in paths for method in paths[path]}
    assert statuses.pop("/healthz") == 200
    assert set(statuses.values()) == {401}


@pytest.mark.parametrize("given", [b"Bearer", b"Bearer wrong", b"Bearer \xe9", b"Basic !", b"Basic \xe9", KEY.encode()])
def test_a_wrong_key(locked, given):
    reply = locked.get("/v1/models", headers={b"Authorization": given})
    assert (reply.status_code, reply.json()["error"]["code"]) == (401, "invalid_api_key")


def test_a_browser_is_asked_for_the_key_as_a_password(locked):
    assert locked.get("/", headers={"Accept": "text/html"}).headers["www-authenticate"].startswith("Basic")
    assert locked.get("/docs", auth=httpx.BasicAuth("", KEY)).status_code == 200
