import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gcnpipe.core.errors import UserError
from gcnpipe.inputs.formats.any_table import read_table
from gcnpipe.inputs.formats.encoding import read_utf8
from gcnpipe.inputs.infer.header import Hints

WESTERN = ["Muñoz", "São João", "Tromsø", "£12", "O’Brien", "Forlì"]
RUSSIAN = ["Москва", "Казань", "Самара"]
JAPANESE = ["東京都", "大阪府", "株式会社さくら"]


@pytest.fixture
def reread(tmp_path):
    """The words and the encoding that come back from a table saved in `codec`."""

    def reread(words, codec, stated=None):
        rows = "".join(f"{number},{word}\r\n" for number, word in enumerate(words * 20))
        (path := tmp_path / "shops.csv").write_bytes(f"id,town\r\n{rows}".encode(codec))
        table = read_table(path, Hints("nodes", encoding=stated))
        return table.cells["town"].to_pylist()[: len(words)], table.encoding

    return reread


@pytest.mark.parametrize(
    ("words", "codec"),
    [
        (WESTERN, "cp1252"),
        (["Nîmes", "Genève", "Liège"], "cp1252"),
        (["Köln", "Gießen"], "cp1252"),
        (RUSSIAN, "utf-16"),
    ],
)
def test_the_encoding_is_found_and_told(reread, words, codec):
    assert reread(words, codec) == reread(words, codec, stated=codec) == (words, codec)


@pytest.mark.parametrize("words", [WESTERN, ["plain"]])
@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("stated", [None, "cp1252", "utf-16"])
def test_utf8_is_never_garbled(reread, words, codec, stated):
    assert reread(words, codec, stated) == (words, None)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0")))
def test_any_utf8_is_kept(tmp_path, text):
    (path := tmp_path / "any.csv").write_bytes(content := f"id,{text}\n".encode())
    assert read_utf8(path, Hints("nodes")) == (content, None)


@pytest.mark.parametrize(
    ("words", "codec"),
    [
        (RUSSIAN, "cp1251"),
        (JAPANESE, "cp932"),
        (["Białystok", "Częstochowa", "Poznań"], "cp1250"),
        (["Muğla", "Eskişehir"], "cp1254"),
        (["是", "否"], "gbk"),
    ],
)
def test_any_other_code_page_is_a_question(reread, words, codec):
    with pytest.raises(UserError, match=r"best guess is --encoding nodes=\w+"):
        reread(words, codec)
    assert reread(words, codec, stated=codec) == (words, codec)


@pytest.mark.parametrize("stated", [None, "utf-8"])
def test_one_row_in_another_encoding_is_named(tmp_path, stated):
    content = ("id,town\n" + "1,Málaga\n" * 50).encode() + "2,Cádiz\n".encode("latin-1")
    (path := tmp_path / "towns.csv").write_bytes(content)
    with pytest.raises(UserError, match="line 52 is not utf-8"):
        read_utf8(path, Hints("nodes", encoding=stated))


def test_a_stated_code_page_is_used(read):
    nodes, edges = "id,label\nŁódź,a\nGdańsk,b\n".encode("cp1250"), "Łódź,Gdańsk\n".encode("cp852")
    graph = read(nodes=nodes, edges=edges, encodings={"nodes": "cp1250", "edges": "cp852"})
    assert (graph.ids.to_pylist(), graph.edges.tolist()) == (["Łódź", "Gdańsk"], [[0, 1]])


@pytest.mark.parametrize(
    ("stated", "message"), [("cp1252", "is not cp1252"), ("ansi!", "cannot be")]
)
def test_a_wrong_encoding_names_its_key(reread, stated, message):
    with pytest.raises(UserError, match=message) as error:
        reread(["東京、大阪"], "cp932", stated)
    assert "prepare.encodings.nodes" in str(error.value)
