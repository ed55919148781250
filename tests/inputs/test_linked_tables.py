"""Several tables as one graph."""

from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from gcnpipe.core.errors import UserError
from gcnpipe.data.params import PrepareParams
from gcnpipe.inputs.linked.files import match_tables, name_files
from gcnpipe.inputs.linked.reader import graph_from_linked
from gcnpipe.inputs.read import read_graph
from gcnpipe.inputs.table import Table

RNG = np.random.default_rng(0)


def keys(most, count):
    return RNG.permutation(np.arange(count) % most + 1)


ACCOUNTS = pd.DataFrame(
    {"account_id": range(1, 201), "age": keys(40, 200), "label": ["yes", "no"] * 100}
)
MERCHANTS = pd.DataFrame({"merchant_id": range(1, 41), "town": ["Ayr", "Rye"] * 20})
PAYMENTS = pd.DataFrame(
    {"id": range(900), "payer": keys(200, 900), "payee": keys(40, 900), "amount": keys(35, 900)}
)
DEVICES = pd.DataFrame({"account_id": keys(200, 300), "device_id": keys(60, 300)})
NODES = {"accounts": ACCOUNTS, "merchants": MERCHANTS}
EDGES = {"payments": PAYMENTS, "account_devices": DEVICES}


@pytest.fixture
def save(tmp_path):
    def save(frames):
        paths = [tmp_path / (name if "." in name else f"{name}.csv") for name in frames]
        for path, frame in zip(paths, frames.values(), strict=True):
            if path.suffix == ".parquet":
                frame.to_parquet(path)
            elif path.suffix == ".txt":
                frame.to_csv(path, sep="\t", header=False, index=False, encoding="latin-1")
            else:
                frame.to_csv(path, index=False)
        return paths

    return save


@pytest.fixture
def read(save):
    def read(nodes, edges=(), **options):
        files, tables = name_files(save(nodes), save(dict(edges)))
        graph = read_graph(files, PrepareParams.parse({"tables": tables, **options}))
        again = read_graph(files, graph.params.replace(shape={}))  # as a stage does
        assert again.ids.equals(graph.ids)
        assert np.array_equal(again.edges, graph.edges)
        assert again.params.tables == graph.params.tables
        return graph

    return read


def relations(graph):
    sets, links = graph.linked.schema.node_sets, graph.linked.schema.relations
    return {link.name: (sets[link.source], sets[link.target]) for link in links}


def pairs(graph, relation, ids=None):
    own = graph.linked.edge_sets == list(relations(graph)).index(relation)
    return np.array(ids or graph.ids.to_pylist())[graph.edges[own]].tolist()


def columns(tables):
    return [table and table.column_names for table in tables]


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_each_table_keeps_its_own_ids(read, suffix):
    graph = read(*({name + suffix: t for name, t in each.items()} for each in (NODES, EDGES)))
    assert graph.linked.schema.node_sets == ["accounts", "merchants", "device"]
    assert np.bincount(graph.linked.node_sets).tolist() == [200, 40, 60]
    assert pairs(graph, "payments") == [
        [str(a), f"merchants:{b}"] for a, b in zip(PAYMENTS.payer, PAYMENTS.payee, strict=True)
    ]
    assert graph.ids[240:].to_pylist() == [f"device:{n}" for n in range(1, 61)]
    assert columns(graph.linked.node_columns) == [["age"], ["merchants.town"], None]
    assert columns(graph.linked.edge_columns) == [["payments.amount"], None]
    assert graph.linked.edge_columns[0][0].to_pylist() == PAYMENTS.amount.tolist()
    assert graph.label_columns.first.to_pylist() == ACCOUNTS.label.tolist()
    assert "  payments: accounts (payer) -> merchants (payee), 900 edges" in graph.notes


def test_two_readings_are_a_question_that_an_option_settles(read):
    edges = {"payments": PAYMENTS.assign(payee=keys(15, 900))}
    with pytest.raises(UserError, match=r"--link payments\.payee=merchants"):
        read(NODES, edges)
    graph = read(NODES, edges, link=["payments.payee=merchants"])
    assert relations(graph) == {"payments": ("accounts", "merchants")}


@pytest.mark.parametrize("device", [int, "d{}".format, (5000).__add__])
def test_an_end_with_no_table_is_a_second_set(read, device):
    graph = read(
        {"accounts": ACCOUNTS}, {"uses": DEVICES.assign(device_id=DEVICES.device_id.map(device))}
    )
    assert relations(graph) == {"uses": ("accounts", "device")}
    assert len(graph) == 260


def test_one_kind_of_node_is_not_linked_tables(read):
    edges = pd.DataFrame({"source": keys(200, 500), "target": keys(200, 500)})
    assert read({"accounts": ACCOUNTS}, {"transfers": edges}).linked is None


def test_key_columns_are_relations(read):
    staff = pd.DataFrame({"id": range(1, 31), "manager_id": [None, *keys(5, 29)]})
    loans = pd.DataFrame({"loan_id": range(1, 51), "account_id": range(1, 101, 2)})
    loans = loans.assign(staff_id=keys(30, 50), accounts=keys(9, 50), bad=keys(2, 50))
    graph = read({"accounts": ACCOUNTS, "staff": staff, "loans": loans}, label="bad")
    assert relations(graph) == {
        "loans.account_id": ("loans", "accounts"),
        "loans.staff_id": ("loans", "staff"),
        "staff.manager_id": ("staff", "staff"),
    }
    assert columns(graph.linked.node_columns)[0] == ["accounts"]
    assert len(pairs(graph, "staff.manager_id")) == 29
    assert not graph.warnings


def test_three_keys_make_a_set(read):
    visits = DEVICES.assign(merchant_id=keys(40, 300), minutes=keys(9, 300))
    graph = read(NODES, {"visits.parquet": visits})
    assert [end for _, end in relations(graph).values()] == ["accounts", "device", "merchants"]
    assert columns(graph.linked.node_columns)[2] == ["visits.minutes"]


def test_shared_values_link_the_rows_of_one_table(read):
    def people(most):
        return [f"Ann {chr(65 + n % 26)}{chr(97 + n // 26)}" for n in keys(most, 200)]

    films = pd.DataFrame({"colour": ["yes", "no"] * 100, "title": people(200)})
    films = films.assign(director=people(50), actor_1_name=people(70), actor_2_name=people(90))
    films = films.assign(label=keys(3, 200))
    graph = read({"films": pd.concat([films[:3], films])})
    assert relations(graph) == {
        "films.director": ("films", "director"),
        "films.actor_name": ("films", "actor"),
    }
    assert np.bincount(graph.linked.node_sets).tolist() == [200, 50, 90]
    assert graph.ids[:4].to_pylist() == ["0", "1", "2", "6"]
    assert list(relations(read({"films": films}, link=["colour"]))) == ["films.colour"]


def test_headless_files_go_by_their_names(read):
    author = pd.DataFrame({"id": range(1, 61), "name": [f"René Müller {n}" for n in range(60)]})
    paper = pd.DataFrame({"id": range(1, 61), "title": [f"On {n} things" for n in range(60)]})
    labels = pd.DataFrame({"id": [9, 3, 5], "area": [0, 1, 1]})
    author.loc[3, "name"] = "J\0\0lio"
    wrote = pd.DataFrame({"paper": keys(60, 90), "author": keys(60, 90)})
    nodes = {"paper.txt": paper, "author.txt": author, "author_label.txt": labels}
    graph = read(nodes, {"paper_author.txt": wrote}, label="column2")
    assert relations(graph) == {"paper_author": ("paper", "author")}
    assert graph.label_columns.first[:5].to_pylist() == [None, None, "1", None, "1"]
    assert graph.params.encodings == {"author": "cp1252"}
    assert graph.params.label == "author_label.column2"


def test_files_with_the_same_columns_are_parts(read):
    nodes = {"old": ACCOUNTS[:150], "new": ACCOUNTS[150:], "merchants": MERCHANTS}
    graph = read(nodes, {"paid_jan": PAYMENTS[:500], "paid_feb.parquet": PAYMENTS[500:]})
    assert pairs(graph, "paid") == pairs(read(NODES, EDGES), "payments")
    assert graph.params.tables["paid"].files == ["paid_jan", "paid_feb"]


def test_a_few_stray_keys_are_dropped_and_many_refused(read):
    def with_strays(count):
        strays = DEVICES[:count].assign(account_id=range(900, 900 + count))
        return EDGES | {"account_devices": pd.concat([DEVICES, strays])}

    graph = read(NODES, with_strays(4))
    assert graph.dropped["edges_to_absent_nodes"] == 4
    assert "'900'" in graph.warnings[0]
    with pytest.raises(UserError, match="100 of the 400 keys are not IDs of accounts"):
        read(NODES, with_strays(100))
    graph = read(NODES, with_strays(100), edge_only_nodes="add")
    assert len(graph.label_columns.cells) == len(graph.linked.node_columns[0]) == 300


def test_tables_as_a_spreadsheet_saves_them(read):
    shops = MERCHANTS.rename(columns={"merchant_id": "code"})
    graph = read(NODES | {"merchants": shops[["town", "code"]]}, EDGES)
    assert relations(graph)["payments"] == ("accounts", "merchants")
    with pytest.raises(UserError, match="row of totals"):
        read(NODES | {"merchants": pd.concat([shops, shops[:1].assign(code="Total")])}, EDGES)


def test_a_sorted_file_is_judged_by_all_its_rows(read):
    payments = pd.DataFrame({"payer": np.sort(keys(200, 400_000)), "payee": keys(40, 400_000)})
    graph = read(NODES, {"payments.parquet": payments})
    assert relations(graph) == {"payments": ("accounts", "merchants")}


def test_a_table_that_nothing_links_is_refused(read):
    with pytest.raises(UserError, match=r"link merchants with accounts.*--link"):
        read(NODES, {"account_devices": DEVICES})


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"kind": "edges", "links": {"x": "shops"}}, "must name two columns"),
        ({"kind": "nodes", "links": {"x": "shop"}}, "Did you mean 'shops'"),
        ({"kind": "nodes", "id": "x", "extends": "shop"}, "extends must name a table"),
        ({"kind": "nodes", "link": {}}, r"prepare\.tables\.sales .*unknown field"),
    ],
)
def test_an_edited_schema_is_checked(table, message):
    with pytest.raises(UserError, match=message):
        PrepareParams.parse({"tables": {"shops": {"kind": "nodes", "id": "id"}, "sales": table}})


@pytest.fixture
def update(read, save):
    trained = read(NODES, EDGES)

    def update(nodes, edges):
        files = match_tables(save(nodes), save(edges), trained.params)
        graph = read_graph(files, trained.params, trained.ids)
        new = graph.ids.filter(graph.row_nodes >= graph.known)
        return graph, trained.ids.to_pylist() + new.to_pylist()

    return update


def test_an_update_changes_known_rows_and_adds_new_ones(update):
    accounts = pd.DataFrame({"Account ID": [500, 7], "age": [30, 31], "label": "no"})
    uses = pd.DataFrame({"device_id": [99, 3], "account_id": [7, 500]})
    graph, ids = update({"a": accounts}, {"b": uses, "c": PAYMENTS[:1], "d": PAYMENTS[1:2]})
    assert graph.ids.to_pylist() == ["500", "7", "device:99"]
    assert graph.row_nodes.tolist() == [300, 6, 301]
    assert pairs(graph, "account_devices", ids) == [["7", "device:99"], ["500", "device:3"]]
    assert len(pairs(graph, "payments", ids)) == 2
    assert columns(graph.linked.node_columns) == [["age"], None, None]


def test_an_edge_to_an_unknown_node_fails_an_update_only_if_most_do(update):
    graph, _ = update({}, {"today": PAYMENTS[:3].assign(payee=777)})
    assert (len(graph), len(graph.edges), len(graph.warnings)) == (0, 0, 1)
    with pytest.raises(UserError, match="not IDs of merchants"):
        update({}, {"today": PAYMENTS[:4].assign(payee=777)})
    with pytest.raises(UserError, match="lacks the keys"):
        update({}, {"today": PAYMENTS[["amount", "payer"]]})


def test_tables_in_memory_give_the_same_graph(read):
    nodes, edges = (
        {name: Table(name, pa.table(frame)) for name, frame in each.items()}
        for each in (NODES, EDGES)
    )
    graph = graph_from_linked(nodes, edges, PrepareParams())
    assert np.array_equal(graph.edges, read(NODES, EDGES).edges)
    new = graph_from_linked({}, {"payments": edges["payments"]}, graph.params, graph.ids)
    assert np.array_equal(new.edges, graph.edges[:900])


@pytest.mark.parametrize(
    ("nodes", "edges", "label", "sizes"),
    [
        (
            "dblp/*.txt",
            ["paper_author", "paper_conf"],
            "author_label.column2",
            {"author": 14475, "paper": 14376, "conf": 20},
        ),
        (
            "berka/*.csv",
            ["disp"],
            "status",
            {"loan": 682, "account": 4500, "client": 5369, "district": 77},
        ),
    ],
)
def test_real_tables_need_only_a_label(shared, nodes, edges, label, sizes):
    paths = sorted((shared / "linked").glob(nodes))
    files, tables = name_files(*([p for p in paths if (p.stem in edges) == e] for e in (0, 1)))
    linked = read_graph(files, PrepareParams.parse({"tables": tables, "label": label})).linked
    assert Counter(np.array(linked.schema.node_sets)[linked.node_sets].tolist()) == sizes
