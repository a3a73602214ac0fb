import pytest
from fastapi.testclient import TestClient

from dashboard import Clip, demo_app
from tests.referee.story import Story


@pytest.fixture
def client(tmp_path):
    (tmp_path / "clip.mp4").write_bytes(b"0123456789")
    incident = Story().discards(0).presses().incidents[0].to_json()
    app = demo_app([Clip(incident, tmp_path / "clip.mp4", 0.5)], [[3, 4.5]])
    return TestClient(app, base_url="http://127.0.0.1")


def test_an_incident_leads_to_its_clip_which_can_be_fetched_in_parts(client):
    assert client.get("/healthz").json() == {"status": "ok"}
    (incident,) = client.get("/api/incidents").json()
    assert (incident["rule"], incident["seat"]) == ("button-press", None)
    part = client.get(incident["clip"], headers={"Range": "bytes=2-4"})
    assert (part.status_code, part.content) == (206, b"234")
    assert client.get("/clips/1.mp4").status_code == client.get("/clips/-1.mp4").status_code == 404


@pytest.mark.parametrize(
    ("accepted", "query", "words"),
    [
        ("", "", "席は不明"),
        ("fr, en-GB;q=0.8, ja;q=0.5", "", "Seat unknown"),
        ("en", "?lang=ja", "席は不明"),
    ],
)
def test_the_page_follows_the_browsers_language_unless_switched(client, accepted, query, words):
    assert words in client.get("/" + query, headers={"Accept-Language": accepted}).text


def test_blind_spells_are_shown(client):
    assert "Not seen, so not judged: 3.00 s – 4.50 s" in client.get("/?lang=en").text


def test_it_does_not_answer_to_another_name(client):
    assert client.get("/api/incidents", headers={"Host": "table.example"}).status_code == 400
