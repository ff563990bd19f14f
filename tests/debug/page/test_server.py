"""Each test talks only to the server that it has started."""

import json
import queue
import webbrowser
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from debug.scenes import record, two_triangles

from dreambox.debug.frame import read_frame

PIXEL = {"edits": [], "about": ["pixel", 0, 0, 110, 110]}


@pytest.fixture
def server(console, serve):
    return serve(record(console, two_triangles))


def request(server, path, body=None, **headers):
    with closing(HTTPConnection(*server.server_address)) as connection:
        given = {name.replace("_", "-"): value for name, value in headers.items() if value is not None}
        connection.request("GET" if body is None else "POST", path, body, given)
        response = connection.getresponse()
        return response.status, response.read(), response.headers


def ask(server, question, path=None, **headers):
    body = question if isinstance(question, bytes) else json.dumps(question).encode()
    headers = {"Origin": f"http://{server.host}", **headers}
    return request(server, path or f"/{server.secret}/ask", body, **headers)[:2]


def test_only_its_own_page_is_answered(server):
    assert server.server_address[0] == "127.0.0.1"
    assert ask(server, PIXEL)[0] == request(server, f"/{server.secret}/")[0] == 200
    other_host = f"elsewhere.invalid:{server.server_address[1]}"
    refused = [
        *(request(server, path) for path in ("/", "/saved.html", f"/{server.secret[:-1]}/", "/%C3%A9")),
        request(server, f"/{server.secret}/../page.css"),
        request(server, f"/{server.secret}/", Host=other_host),
        request(server, f"/{server.secret}/", Origin="http://elsewhere.invalid"),
        *(ask(server, PIXEL, Origin=origin) for origin in (None, "null", "http://127.0.0.1")),
        ask(server, PIXEL, Host=other_host, Origin=f"http://{other_host}"),
        ask(server, PIXEL, "/ask"),
    ]
    assert {answer[:2] for answer in refused} == {
        (403, b"Open the address that dreambox printed in the terminal.\n")
    }


def test_the_browser_is_given_an_address_that_works_once(server, monkeypatch):
    opened = queue.Queue()
    monkeypatch.setenv("BROWSER", "any")
    monkeypatch.setattr(webbrowser, "open", opened.put)
    server.open_in_browser()
    path = urlsplit(opened.get(timeout=30)).path
    assert server.secret not in path
    assert request(server, path)[2]["Location"] == server.url and request(server, path)[0] == 403


def test_the_page_that_it_offers_to_save_holds_the_frame_and_no_secret(server, tmp_path):
    page = request(server, f"/{server.secret}/saved.html")[1]
    assert server.secret.encode() not in page and b"connect-src 'none'" in page
    (tmp_path / "saved.html").write_bytes(page)
    assert len(read_frame(tmp_path / "saved.html").capture.events) == 10


@pytest.mark.parametrize(
    ("about", "edit", "message"),
    [
        (["pixel", 0, 0, 640, 0], None, "no pixel 640,0"),
        (["pixel", 1, 1, 4, 0], None, "to 3,1"),
        (["pixel", -1, 0, 0, 0], None, "no such texture"),
        (["pixel", 0, 1, 0, 0], None, "no such texture or level"),
        (["vertex", 1, 3], None, "no vertex 3"),
        (["vertex", 0, 0], None, "no draw 0"),
        (["report", 3], None, "no draw 3"),
        (["report", "1"], None, "not a question"),
        (["report", 1], {"draw": 1}, "not an edit"),
        (["report", 1], {"draw": 1, "slot": 16, "value": "0 0 0 0"}, "no constant slot 16"),
        (["report", 1], {"draw": 1, "slot": 0, "value": "0 0 0 1e99"}, "four numbers"),
        (["report", 1], {"draw": 1, "source": "end " * 65}, "too long"),
        (["report", 1], {"draw": 1, "source": " " * 70_000}, "at most 65,536"),
    ],
)
def test_a_wrong_question_is_told_why(server, about, edit, message):
    status, text = ask(server, {"about": about, "edits": [edit] if edit else []})
    assert status == 400 and message in text.decode()


def test_what_is_not_a_question_is_refused(server):
    for body, headers in [(b"{", {}), (b"[" * 100_000, {}), (b"", {"Content_Length": str(1 << 40)})]:
        assert ask(server, body, **headers) == (400, b"a question is JSON of at most 4 MiB")
