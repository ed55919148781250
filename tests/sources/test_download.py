import hashlib
import io
import os
import subprocess
import sys
import tarfile
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import requests

from gcnpipe.core.errors import UserError
from gcnpipe.sources import download as downloading
from gcnpipe.sources import transfer
from gcnpipe.sources.catalog import DATASETS
from gcnpipe.sources.download import download
from gcnpipe.sources.params import DataParams

FILES = {"toy.content": b"1\t0\t1\ta\n2\t1\t0\tb\n", "toy.cites": b"1\t2\n"}


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def tgz(files):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as tar:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    return content.getvalue()


def saved(folder):
    return {path.name: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        page = self.server.pages.get(self.path)
        if page is None:
            self.send_error(404)
        elif callable(page):
            page(self)
        else:
            self.reply(page, len(page))

    def reply(self, content, length):
        self.send_response(200)
        self.send_header("Content-Length", str(length))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.pages, server.asked = {}, []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def toy(server, monkeypatch):
    """A named data set whose archive and folder are on the test's own server."""
    dataset = replace(
        DATASETS["cora"],
        files={name: sha256(content) for name, content in FILES.items()},
        urls=[f"{server.url}/toy.tgz", f"{server.url}/copy/"],
        mirrored=["toy.zip", ""],
    )
    monkeypatch.setitem(DATASETS, "toy", dataset)
    return DataParams("toy")


def test_only_the_expected_members_are_saved(toy, server, tmp_path, capsys):
    members = {f"../toy/{name}": content for name, content in FILES.items()}
    server.pages["/toy.tgz"] = tgz(members | {"toy/README": b"hello"})
    download(toy, tmp_path / "raw")
    assert saved(tmp_path) == saved(tmp_path / "raw") == FILES
    assert f"Data from {server.url}/toy.tgz" in capsys.readouterr().out


def test_sources_are_tried_in_order_until_one_verifies(toy, server, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("GCNPIPE_MIRROR", server.url.replace("//", "//me:secret@") + "/mirror")
    server.pages["/mirror/toy.zip"] = b"rubbish"
    server.pages["/toy.tgz"] = tgz(FILES | {"toy.cites": b"2\t1\n"})
    server.pages |= {f"/copy/{name}": content for name, content in FILES.items()}
    download(toy, tmp_path)
    assert saved(tmp_path) == FILES
    assert server.asked[:4] == [
        "/mirror/toy.zip",
        "/mirror/toy.content",
        "/toy.tgz",
        "/copy/toy.content",
    ]
    said = capsys.readouterr().out
    assert "toy.cites is corrupt" in said and f"Data from {server.url}/copy/" in said
    assert "secret" not in said


def test_a_mirror_folder_needs_no_server(toy, server, tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "toy.zip", "w") as archive:
        for name, content in FILES.items():
            archive.writestr(f"toy/toy/{name}", content)
    monkeypatch.setenv("GCNPIPE_MIRROR", str(tmp_path))
    download(toy, tmp_path / "raw")
    assert saved(tmp_path / "raw") == FILES and not server.asked


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        (tgz(FILES)[:60], "corrupt or cut short"),
        (lambda handler: handler.reply(tgz(FILES)[:60], 5000), "download was cut short"),
        (b"\n<!DOCTYPE html><title>Sign in</title>", "HTML page"),
        (tgz(FILES | {"toy.content": b"changed"}), "toy.content is corrupt"),
        (tgz({"toy.content": FILES["toy.content"]}), "holds no toy.cites"),
        (tgz({"padding": bytes(2**21)} | FILES), "expands past the limit"),
        (bytes(2**21), "larger than the limit"),
        (lambda handler: handler.send_error(503), "answered 503"),
        (lambda handler: handler.rfile.read(1), "took too long"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_source_gives_its_cause_and_no_file(toy, server, tmp_path, monkeypatch, page, cause):
    monkeypatch.setattr(downloading, "NAMED_LIMIT", 2**20)
    if cause == "took too long":
        monkeypatch.setattr(transfer, "TIMEOUT", (10, 0.2))
    server.pages["/toy.tgz"] = page
    with pytest.raises(UserError, match=cause):
        download(toy, tmp_path)
    assert not saved(tmp_path)


def test_a_url_must_match_its_checksum(server, tmp_path):
    server.pages["/graph.npz?v=2"] = b"content"
    url = f"{server.url}/graph.npz?v=2"
    with pytest.raises(UserError, match=f"its SHA-256 is {sha256(b'content')}"):
        download(DataParams(url, sha256(b"other")), tmp_path)
    assert not saved(tmp_path)
    download(DataParams(url, sha256(b"content").upper()), tmp_path)
    assert saved(tmp_path) == {"graph.npz": b"content"}


def test_files_with_no_known_checksum_say_so_and_can_be_pinned(tmp_path, monkeypatch, capsys):
    for name in DATASETS["planetoid/pubmed"].files:
        (tmp_path / name).write_text(name)
    monkeypatch.setenv("GCNPIPE_MIRROR", str(tmp_path))
    download(DataParams("planetoid/pubmed"), tmp_path / "first")
    notice = capsys.readouterr().out.splitlines()[0]
    assert "not verified" in notice

    pinned = DataParams("planetoid/pubmed", notice.split()[-1])
    download(pinned, tmp_path / "second")
    (tmp_path / "ind.pubmed.y").write_text("changed")
    with pytest.raises(UserError, match="corrupt or another file"):
        download(pinned, tmp_path / "third")


def test_offline_follows_no_redirect(toy, server, tmp_path):
    def redirect(handler):
        handler.send_response(302)
        handler.send_header("Location", f"{server.url}/elsewhere")
        handler.end_headers()

    server.pages["/toy.tgz"] = redirect
    with pytest.raises(UserError, match="answered 302"):
        download(toy, tmp_path)
    assert "/elsewhere" not in server.asked


def test_offline_cora_comes_from_the_package_with_no_request(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(requests.Session, "send", lambda *_, **__: pytest.fail("a request"))
    download(DataParams("cora"), tmp_path)
    assert {name: sha256(data) for name, data in saved(tmp_path).items()} == DATASETS["cora"].files
    assert "Data from the graphdatascience package" in capsys.readouterr().out


def test_online_requests_verify_tls_and_have_a_time_limit(tmp_path, monkeypatch):
    def send(_, request, **options):
        assert request.url.startswith("https://") and options["verify"] and options["timeout"]
        raise requests.exceptions.SSLError

    monkeypatch.setattr(requests.Session, "send", send)
    monkeypatch.delenv("GCNPIPE_OFFLINE")
    with pytest.raises(UserError, match="TLS certificate"):
        download(DataParams("citeseer"), tmp_path)


def test_the_packaged_copy_loads_neither_its_package_nor_pandas():
    code = "import sys, gcnpipe.sources.packaged as p; p.packaged_cora(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "pyarrow" in modules and not {"pandas", "graphdatascience"} & set(modules)


@pytest.mark.parametrize("name", ["cora", "citeseer", "planetoid/cora", "planetoid/citeseer"])
def test_the_real_files_match_the_catalog(shared, tmp_path, monkeypatch, capsys, name):
    monkeypatch.setenv("GCNPIPE_MIRROR", str(shared))
    download(DataParams(name), tmp_path)
    assert saved(tmp_path).keys() == DATASETS[name].files.keys()
    assert f"Data from {shared}{os.sep}" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"source": "Cora"}, "Did you mean 'cora'"),
        ({"source": "https://example.org/graph.npz"}, "data.sha256 must give"),
        ({"sha256": "abc"}, "64 hexadecimal"),
        ({"source": "files"}, "data.files is empty"),
        ({"source": "files", "files": {"node": "a.csv"}}, "Did you mean 'nodes'"),
        ({"files": {"nodes": "a.csv"}}, "data.source must be files"),
    ],
)
def test_bad_params_name_the_remedy(values, message):
    with pytest.raises(UserError, match=message):
        DataParams.parse(values)
