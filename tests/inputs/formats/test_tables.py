import csv
import gzip
import io

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gcnpipe.core.errors import UserError
from gcnpipe.data.params import fold
from gcnpipe.inputs import table
from gcnpipe.inputs.formats import parquet
from gcnpipe.tasks.task import read_labels

NODES = "id,age,score,is_fraud\n007,34,0.5,no\nNA,51,-1.25,yes\n7,28,,\nü,45,1200.5,no\n"
EDGES = "source,target,weight\n007,NA,0.5\n7,ü,2\nü,007,1.25\n"
REUSED_FOLDER = settings(
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow]
)


def assert_clean(graph):
    assert graph.ids.to_pylist() == ["007", "NA", "7", "ü"]
    assert graph.edges.tolist() == [[0, 1], [2, 3], [3, 0]]
    assert graph.weights.tolist() == [0.5, 2, 1.25]
    labelled = read_labels(graph)
    assert labelled.examples.nodes.tolist() == [0, 1, 3]
    assert (labelled.examples.targets.tolist(), labelled.target.names) == ([0, 1, 0], ["no", "yes"])
    columns = [column.to_pylist() for column in graph.columns.columns]
    assert columns == [[34, 51, 28, 45], [0.5, -1.25, None, 1200.5]]
    assert not any(graph.dropped.values())


def each_line(text, change):
    return "".join(change(line) + "\n" for line in text.splitlines())


def with_header(text, change):
    header, rest = text.split("\n", 1)
    return f"{change(header)}\n{rest}"


SAVED_AS = {
    "clean": lambda text: text,
    "bom": lambda text: "\ufeff" + text,
    "utf-16": lambda text: text.encode("utf-16"),
    "windows": lambda text: text.encode("cp1252"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "no last newline": str.rstrip,
    "gzip": lambda text: gzip.compress(text.encode()),
    "tabs": lambda text: text.replace(",", "\t"),
    "bars": lambda text: text.replace(",", "|"),
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "thousands": lambda text: text.replace("1200.5", '"1,200.5"'),
    "aligned": lambda text: each_line(text, lambda line: ' "' + line.replace(",", '"   "') + '" '),
    "padded": lambda text: text.replace(",", " , "),
    "padded quotes": lambda text: each_line(text, lambda x: '"' + x.replace(",", '", "') + '"'),
    "title": lambda text: "Export of 3 May, by id\n\n" + text,
    "padded title": lambda text: "Export" + "," * text.split("\n")[0].count(",") + "\n" + text,
    "comments": lambda text: "# Directed graph\n#\n" + text,
    "header in a comment": lambda text: "# Directed graph\n# " + text,
    "group titles": lambda text: with_header(
        text, lambda h: f"Who,,What{',' * (h.count(',') - 2)}\n{h}"
    ),
    "empty rows": lambda text: text.replace("\n", "\n\n,,\n  \n"),
    "trailing separator": lambda text: each_line(text, lambda line: line + ","),
    "header style": lambda text: with_header(text, lambda h: h.upper().replace("_", " ")),
    "header again": lambda text: text + text.split("\n")[0],
    "pandas index": lambda text: pd.read_csv(
        io.StringIO(text), dtype=str, na_filter=False
    ).to_csv(),
}


@pytest.mark.parametrize("change", SAVED_AS.values(), ids=SAVED_AS)
def test_files_as_people_save_them(read, change):
    assert_clean(read(nodes=change(NODES), edges=change(EDGES), label="is_fraud"))


@pytest.mark.parametrize("label", ["column4", "4"])
def test_no_header(read, label):
    nodes, edges = (text.split("\n", 1)[1] for text in (NODES, EDGES))
    assert_clean(read(nodes=nodes, edges=edges, label=label))


def test_words_with_no_header_lose_no_row(read):
    graph = read(nodes="ann red\nbob blue\ncy blue\n", edges="ann bob\nbob cy\n", label="column2")
    assert graph.ids.to_pylist() == ["ann", "bob", "cy"]
    assert graph.edges.tolist() == [[0, 1], [1, 2]]


@pytest.mark.parametrize("comment", ["", "# tags\n\n%\n"])
def test_a_hash_that_starts_the_first_cell_is_kept(read, comment):
    graph = read(nodes="tag,label\n#ai,a\n#ml,b\n", edges=comment + "#ai,#ml\n#ml,#ai\n")
    assert graph.edges.tolist() == [[0, 1], [1, 0]]


def test_a_header_may_hold_the_names_of_nodes(read):
    graph = read(nodes="word,label\nto,a\nfrom,b\n", edges="from,to\nto,from\n")
    assert graph.edges.tolist() == [[0, 1]]


def test_parquet_in_batches_whatever_its_name(read, tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "_BATCH_ROWS", 2)
    monkeypatch.setattr(parquet, "_FIRST_ROWS", 2)
    files = {"nodes": tmp_path / "n.parquet.gzip", "edges": tmp_path / "e.gzip"}
    for path, text in zip(files.values(), (NODES, EDGES), strict=True):
        frame = pd.read_csv(io.StringIO(text), keep_default_na=False, na_values="")
        pq.write_table(pa.Table.from_pandas(frame), path, compression="gzip")
    assert_clean(read(**files, label="is_fraud"))


def test_formatting_far_below_a_sheets_table_is_not_counted(read, tmp_path):
    book = openpyxl.Workbook()
    for row in (["id", "label"], ["a", "x"], ["b", "y"]):
        book.active.append(row + [f"{row[0]}{number}" for number in range(30)])
    book.active.row_dimensions[1048576].height = 30
    book.active["XFD1048575"].number_format = "0.00"
    book.save(path := tmp_path / "tall.xlsx")
    assert read(nodes=path, edges="a b\n").ids.to_pylist() == ["a", "b"]


def test_one_workbook_with_a_sheet_for_each(read, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheets = {
        "Edges": [
            ["source", "target", "weight"],
            ["007", "NA", 0.5],
            [7, "ü", 2],
            ["ü", "007", 1.25],
        ],
        "Accounts": [
            ["Accounts of May"],
            [],
            ["id", "age", "score", "Is Fraud"],
            ["007", 34, 0.5, "no"],
            ["NA", 51, -1.25, "yes"],
            [],
            [7, 28, None, None],
            ["ü", 45, 1200.5, "no"],
        ],
    }
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path := tmp_path / "book.xlsx")
    assert_clean(read(nodes=path, edges=path, label="is_fraud"))


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        (b"SQLite format 3\0" + bytes(90), "is not text"),
        (NODES.replace("51,", ""), "line 3 has 3 cells, and the other rows have 4"),
        (NODES.replace(",yes", ',"yes'), "quote that opens on line 3"),
        (NODES.replace(",yes", ',"yes').replace(".5,no\n", '.5,"no"\n'), "line 3"),
        (NODES.replace("51,", "").replace("\n", "\r"), "line 3 has 3 cells"),
        (NODES + "ü,45\n", "line 6 has 2 cells"),
        (NODES.replace(",yes", ',"yes').replace("\n", "\r"), "quote that opens on line 3"),
        (NODES.replace("age", "score"), "two columns named 'score'"),
        (NODES.replace("is_fraud", "isfrod"), "Did you mean 'isfrod'"),
        ('id,size,is_fraud\n007,"1,200",no\n7,3,yes\nNA,4,\nü,5,\n', "1,200"),
        (NODES + "Total,158,1199.75,\n", "row of totals"),
        (NODES.split("\n")[0], "no rows"),
        ("", "no rows"),
        (gzip.compress(NODES.encode())[:-9], "cannot be read"),
        (b"PAR1 and no more", "cannot be read as Parquet"),
        (b"PK\x03\x04 and no more", "cannot be read as an xlsx"),
    ],
)
def test_the_cause_is_named(read, nodes, message):
    with pytest.raises(UserError, match=f"nodes.csv.*{message}"):
        read(nodes=nodes, edges=EDGES, label="is_fraud")


def test_missing_files(read, tmp_path):
    with pytest.raises(UserError, match=r"gone\.csv not found"):
        read(nodes=tmp_path / "gone.csv", edges=EDGES)
    with pytest.raises(UserError, match="a table of nodes and a table of edges"):
        read(edges=EDGES, label="is_fraud")


def test_the_params_name_the_columns_as_the_files_do(read):
    found = read(nodes=NODES, edges="weight,To,From\n1,NA,7\n", label="Is Fraud").params
    assert (found.id, found.label, found.weight) == ("id", "is_fraud", "weight")
    assert (found.edge_from, found.edge_to) == ("From", "To")


def test_new_nodes(read):
    known = pa.array(["007", "NA"])
    graph = read(known, nodes="age,id\n3,x\n4,y\n", edges="y NA\nx y\n", id="id", label="is_fraud")
    assert (graph.ids.to_pylist(), graph.edges.tolist()) == (["x", "y"], [[3, 1], [2, 3]])
    assert graph.columns.to_pydict() == {"age": [3, 4]}
    assert len(read(known, nodes="id\nx\n", edges="source,target\n").edges) == 0


def test_one_column_of_names_is_not_cut_at_spaces(read):
    graph = read(pa.array(["Bo"]), nodes="name\nAnn Lee\nCy Wu\n")
    assert graph.ids.to_pylist() == ["Ann Lee", "Cy Wu"]


def test_a_header_may_number_its_features(read):
    graph = read(nodes="id,0,1,label\n1,0,1,a\n2,1,0,b\n", edges=",0,1\n0,2,1\n")
    assert (graph.columns.column_names, graph.edges.tolist()) == (["0", "1"], [[1, 0]])


CELLS = st.text(st.characters(exclude_categories=["Cs", "Cc", "Z"]) | st.sampled_from(',;" 07.e'))
IDS = st.lists(
    CELLS.map(str.strip).filter(bool) | st.integers(0, 2**70).map(str), min_size=2, unique=True
)


@REUSED_FOLDER
@given(IDS, st.sampled_from(",;\t"), st.sampled_from(["\n", "\r\n"]), st.data())
def test_any_table_comes_back(read, ids, separator, newline, data):
    def save(rows):
        csv.writer(text := io.StringIO(), delimiter=separator, lineterminator=newline).writerows(
            rows
        )
        return text.getvalue()

    node = st.integers(0, len(ids) - 1)
    pairs = data.draw(st.lists(st.lists(node, min_size=2, max_size=2), min_size=1))
    nodes = [["id", "label"], *([name, "ab"[row % 2]] for row, name in enumerate(ids))]
    edges = [["source", "target"], *([ids[a], ids[b]] for a, b in pairs)]
    graph = read(nodes=save(nodes), edges=save(edges))
    assert graph.ids.to_pylist() == ids
    assert graph.edges.tolist() == pairs


@settings(REUSED_FOLDER, max_examples=150)
@given(st.sampled_from(["nodes", "edges"]), st.integers(0, 70), st.integers(0, 70), CELLS)
def test_a_mangled_table_is_read_or_refused(read, role, start, length, insert):
    files = {"nodes": NODES, "edges": EDGES}
    files[role] = files[role][:start] + insert + files[role][start + length :]
    try:
        graph = read(**files, label="is_fraud")
    except UserError as error:
        assert ".csv" in str(error)
    else:
        assert (
            0
            <= graph.edges.min()
            <= graph.edges.max()
            < len(graph)
            == len(graph.label_columns.cells)
        )


def test_work_on_names_grows_only_as_the_columns_do(read, monkeypatch):
    folded = []
    monkeypatch.setattr(table, "fold", lambda name: folded.append(name) or fold(name))
    names, ones = "".join(f",f{number}" for number in range(200)), ",1" * 200
    read(nodes=f"id,label{names}\na,x{ones}\nb,y{ones}\n", edges="a,b\n")
    assert len(folded) < 10 * 200


def test_a_blank_first_weight_does_not_hide_the_others(read):
    with pytest.raises(UserError, match="edge 1 has no usable weight"):
        read(nodes=NODES, edges="007,NA,\n7,ü,2\nü,007,1\n", label="is_fraud")


def test_a_header_in_a_comment_says_that_the_third_column_is_no_weight(read):
    edges = "# " + EDGES.replace("weight", "time")
    assert read(nodes=NODES, edges=edges, label="is_fraud").weights is None
    by_position = {"edge_from": "column1", "edge_to": "column2", "weight": "column3"}
    assert_clean(read(nodes=NODES, edges=edges, label="is_fraud", **by_position))
