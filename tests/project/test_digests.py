from gcnpipe.core import layout
from gcnpipe.core.files import digest, write_text
from gcnpipe.project import digests
from gcnpipe.project.digests import Digests


def test_a_file_is_read_again_only_after_a_write(tmp_path, monkeypatch):
    reads = []
    monkeypatch.setattr(digests, "SETTLED_SECONDS", -60)
    monkeypatch.setattr(digests, "digest", lambda *given: reads.append(given) or digest(*given))
    path, found = tmp_path / "weights", []
    for text in "one", "two":
        write_text(path, text)
        found += [Digests(tmp_path).of_file(path, "md5") for _ in range(2)]
    assert len(reads) == 2 and found[0] == found[1] != found[2] == found[3]


def test_a_damaged_store_is_only_slower(tmp_path):
    write_text(tmp_path / layout.DIGESTS, "{")
    write_text(path := tmp_path / "weights", "one")
    assert Digests(tmp_path).of_file(path, "sha256") == digest(path, "sha256")
