"""The LINQS format: NAME.content (ID, features, class) and NAME.cites (two IDs a line)."""

import codecs
import io
import tarfile
import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from gcnpipe.core.errors import UserError
from gcnpipe.data.graph import Graph
from gcnpipe.data.params import PrepareParams
from gcnpipe.inputs.edges import number_edges
from gcnpipe.inputs.formats import limits
from gcnpipe.inputs.formats.archives import archive_of_tables
from gcnpipe.inputs.formats.parse_errors import reading
from gcnpipe.inputs.from_arrays import graph_from_arrays
from gcnpipe.inputs.id_index import IdIndex
from gcnpipe.inputs.table import Table


def read_linqs(path: Path, params: PrepareParams) -> Graph:
    with reading(path, "a LINQS archive or folder"):
        content, cites = (member.removeprefix(codecs.BOM_UTF8) for member in _members(path))
        ids, features, labels = _papers(content, f"{path}, the .content file")
        links = _links(cites, f"{path}, the .cites file")
    edges = number_edges(links, links.names, None, IdIndex(ids))
    if not edges.mostly_found:
        complaint = edges.complaint(links.name, "the .content file")
        raise UserError(f"{complaint} Check that the two files belong together.")
    graph = graph_from_arrays(str(path), len(ids), edges, params, features, labels, ids)
    return replace(graph, dropped={"edges_to_absent_nodes": edges.absent})


def _members(path: Path) -> list[bytes]:
    """The two files' bytes. Nothing else is read, and nothing is written to disk."""
    if path.is_dir():
        found = (file.relative_to(path).as_posix() for file in path.rglob("*.c*"))
        return [limits.read_bytes(path / name) for name in _pair(path, found)]
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            limits.check_members(path, len(archive.namelist()))
            names = _pair(path, archive.namelist())
            limits.check_zip(path, map(archive.getinfo, names))
            return [archive.read(name) for name in names]
    unpacked = limits.read_bytes(path)
    with tarfile.open(fileobj=io.BytesIO(unpacked), mode="r:") as tar:
        files = {}
        for count, member in enumerate(tar, 1):
            limits.check_members(path, count)
            if member.isfile():
                files[member.name] = slice(member.offset_data, member.offset_data + member.size)
    return [unpacked[files[name]] for name in _pair(path, files)]


def _pair(path: Path, names: Iterable[str]) -> list[str]:
    visible = [name for name in names if not PurePosixPath(name).name.startswith(".")]
    content, cites = ([n for n in visible if n.endswith(end)] for end in (".content", ".cites"))
    if not content + cites and path.is_file():
        raise archive_of_tables(path, visible)
    if len(content) != 1 or len(cites) != 1:
        raise UserError(
            f"{path} holds {len(content)} .content and {len(cites)} .cites files, and a LINQS "
            "graph has one of each. Give tables as nodes and edges, not as graph."
        )
    return content + cites


def _papers(content: bytes, where: str) -> tuple[pa.Array, sp.csr_array, pa.Array]:
    separator = b"\t" if b"\t" in content else b" "
    ids, words, labels = [], [], []
    for number, line in enumerate(content.splitlines(), 1):
        if line and not line.isspace():
            first, last = line.find(separator), line.rfind(separator)
            if first == last:
                raise UserError(f"{where}: line {number} needs an ID, features and a class.")
            ids.append(line[:first].strip())
            words.append(line[first + 1 : last + 1])
            labels.append(line[last + 1 :])
    if not ids:
        raise UserError(f"{where} is empty. Get the data again.")
    return _texts(ids), _features(words, separator), _texts(labels)


def _features(rows: list[bytes], separator: bytes) -> sp.csr_array:
    """Each row is numbers, each followed by the separator."""
    if len(set(map(len, rows))) == 1 and len(rows[0]) % 2 == 0:
        # Where every number is one digit, a cell is two bytes and needs no parsing.
        cells = np.frombuffer(b"".join(rows), "<u2")
        zero = int.from_bytes(b"0" + separator, "little")
        stored = np.flatnonzero(cells != zero)
        digits = cells[stored] - zero
        if (digits <= 9).all():
            shape = len(rows), len(rows[0]) // 2
            where = np.divmod(stored, shape[1])
            return sp.csr_array((digits.astype(np.float32), where), shape)
    return sp.csr_array(np.loadtxt(rows, np.float32, comments=None, ndmin=2))


def _links(cites: bytes, where: str) -> Table:
    separator = b"\t" if b"\t" in cites else None
    rows = [line.strip().split(separator) for line in cites.splitlines() if line.strip()]
    if odd := next((row for row in rows if len(row) != 2), None):
        raise UserError(f"{where}: the line {b' '.join(odd).decode()[:60]!r} needs two IDs.")
    cited, citing = (_texts([row[side].strip() for row in rows]) for side in (0, 1))
    return Table(where, pa.Table.from_arrays([cited, citing], ["cited", "citing"]))


def _texts(cells: Sequence[bytes]) -> pa.Array:
    return pa.array(cells, pa.binary()).cast(pa.string())
