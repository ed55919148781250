import base64
import gzip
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
from gcnpipe.inputs.sources import download as downloading
from gcnpipe.inputs.sources import transfer
from gcnpipe.inputs.sources.catalog import DATASETS
from gcnpipe.inputs.sources.download import download
from gcnpipe.inputs.sources.params import DataParams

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
        self.server.logins.append(self.headers["Authorization"])
        page = self.server.pages.get(self.path)
        if page is None:
            self.send_error(404)
        elif callable(page):
            page(self)
        else:
            self.reply(page, len(page))

    def reply(self, content, length, encoding=None):
        self.send_response(200)
        if encoding:
            self.send_header("Content-Encoding", encoding)
        self.send_header("Content-Length", str(length))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(transfer, "BACKOFF", 0)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.pages, server.asked, server.logins = {}, [], []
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


def test_every_named_file_has_a_checksum():
    checksums = [checksum for each in DATASETS.values() for checksum in each.files.values()]
    assert len(set(checksums)) == 2 * 2 + 3 * 8 and {len(each) for each in checksums} == {64}


def test_a_busy_server_is_asked_again(server, tmp_path):
    def busy_at_first(handler):
        if len(server.asked) < 3:
            handler.send_error([503, 429][len(server.asked) - 1])
        else:
            handler.reply(b"content", 7)

    server.pages["/g"] = busy_at_first
    download(DataParams(f"{server.url}/g", sha256(b"content")), tmp_path)
    assert saved(tmp_path) == {"g": b"content"}


@pytest.mark.parametrize("really_encoded", [True, False])
def test_content_encoding(toy, server, tmp_path, really_encoded):
    archive = tgz(FILES)
    body = gzip.compress(archive) if really_encoded else archive
    server.pages["/toy.tgz"] = lambda handler: handler.reply(body, len(body), "gzip")
    download(DataParams(f"{server.url}/toy.tgz", sha256(archive)), tmp_path / "url")
    download(toy, tmp_path / "named")
    assert saved(tmp_path / "url") == {"toy.tgz": archive} and saved(tmp_path / "named") == FILES


def test_decoded_content_is_held_to_the_limit(toy, server, tmp_path, monkeypatch):
    monkeypatch.setattr(downloading, "NAMED_LIMIT", 2**20)
    body = gzip.compress(bytes(2**21))
    server.pages["/toy.tgz"] = lambda handler: handler.reply(body, len(body), "gzip")
    with pytest.raises(UserError, match="larger than the limit"):
        download(toy, tmp_path)


@pytest.mark.parametrize(
    "source",
    [
        "https://ann:hunter2@example.org/g.npz",
        "https://ann:a/hunter2@example.org/g.npz",
        "https://hunter2@example.org/g.npz",
        "ftp://ann:hunter2@example.org/g.npz",
        "https://example.org/g.npz?dl=1&access_token=hunter2",
        "https://example.org/g.npz?X-Amz-Signature=hunter2",
        "https://example.org/g.npz?sv=2024&sig=hunter2",
        "https://example.org/g.npz?t=hunter2Zk81LqP0aa7BdX93mm",
    ],
)
def test_a_secret_in_the_source_is_refused_and_not_repeated(source):
    with pytest.raises(UserError, match="password or token") as refusal:
        DataParams.parse({"source": source, "sha256": "0" * 64})
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    "path",
    [
        "/g.npz?raw=true",
        "/g.npz?dl=1&author=ann@example.org",
        ":8080/data@1.2/g.npz",
        "/uc?export=download&id=1Zk81LqP0aa7BdX93mmQ4t_vv02",
    ],
)
def test_a_harmless_url_is_accepted(path):
    assert DataParams(f"https://example.org{path}", "0" * 64).source.endswith(path)


def basic(login):
    return "Basic " + base64.b64encode(login).decode()


@pytest.mark.parametrize("place", ["/set/g.npz", "/set", "/set/"])
def test_the_mirror_carries_a_login_and_a_signature(server, tmp_path, monkeypatch, capsys, place):
    mirror = server.url.replace("//", "//ann:hunter%402@") + place + "?sig=hunter3"
    monkeypatch.setenv("GCNPIPE_MIRROR", mirror)
    params = DataParams(f"{server.url}/set/g.npz", sha256(b"content"))
    with pytest.raises(UserError) as failure:
        download(params, tmp_path)
    assert server.logins == [basic(b"ann:hunter@2"), None]
    server.pages["/set/g.npz?sig=hunter3"] = b"content"
    download(params, tmp_path)
    assert saved(tmp_path) == {"g.npz": b"content"}
    assert "hunter" not in capsys.readouterr().out + str(failure.value)


@pytest.mark.parametrize("offline", ["1", "0"])
def test_a_login_from_netrc_goes_to_its_own_host_only(server, tmp_path, monkeypatch, offline):
    (netrc := tmp_path / "netrc").write_text("machine 127.0.0.1 login ann password hunter2\n")
    for name, value in {"NETRC": netrc, "GCNPIPE_OFFLINE": offline, "no_proxy": "*"}.items():
        monkeypatch.setenv(name, str(value))
    server.pages["/g"] = b"content"
    for url in (server.url, server.url.replace("127.0.0.1", "localhost")):
        download(DataParams(f"{url}/g", sha256(b"content")), tmp_path / "raw")
    assert server.logins == [basic(b"ann:hunter2"), None]


def test_a_login_does_not_follow_a_redirect_to_another_host(server, tmp_path, monkeypatch):
    def redirect(handler):
        handler.send_response(302)
        handler.send_header("Location", f"http://localhost:{server.server_port}/moved")
        handler.end_headers()

    monkeypatch.delenv("GCNPIPE_OFFLINE")
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setenv("GCNPIPE_MIRROR", server.url.replace("//", "//ann:hunter2@"))
    server.pages |= {"/g": redirect, "/moved": b"content"}
    download(DataParams(f"{server.url}/g", sha256(b"content")), tmp_path)
    assert server.logins == [basic(b"ann:hunter2"), None]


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
    code = (
        "import sys, gcnpipe.inputs.sources.packaged as p; p.packaged_cora(); print(*sys.modules)"
    )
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
        ({"source": "files", "files": {"my.nodes": "a.csv"}}, "cannot be a key of data.files"),
        ({"files": {"nodes": "a.csv"}}, "data.source must be files"),
    ],
)
def test_bad_params_name_the_remedy(values, message):
    with pytest.raises(UserError, match=message):
        DataParams.parse(values)
