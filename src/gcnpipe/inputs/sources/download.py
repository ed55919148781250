"""Try each source in turn until one gives files with the right checksums."""

import hashlib
import io
import os
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from functools import partial
from pathlib import Path, PurePosixPath

from gcnpipe.core.errors import UserError
from gcnpipe.core.files import atomic
from gcnpipe.inputs.sources.catalog import DATASETS
from gcnpipe.inputs.sources.packaged import packaged_cora
from gcnpipe.inputs.sources.params import DataParams
from gcnpipe.inputs.sources.transfer import Absent, Unusable, transfer
from gcnpipe.inputs.sources.urls import inside, is_url, url_path

NAMED_LIMIT = 2**27  # bytes; the largest file of a named data set has 25 million
URL_LIMIT = 2**36

Files = dict[str, bytes]
Source = tuple[str, Callable[[], object]]  # what to call it, and what saves its verified files


def download(params: DataParams, folder: Path) -> None:
    """Save the files of `params.source` in `folder`, and say which source served them."""
    sources = _url_sources if is_url(params.source) else _named_sources
    failures, absent = [], []
    for location, save in sources(params, folder):
        try:
            save()
        except Absent:
            absent.append(f"{location}: not found")
        except Unusable as error:
            failures.append(f"{location}: {error}")
        else:
            print(*(f"Skipped {line}" for line in failures), f"Data from {location}", sep="\n")
            return
    tried = "".join(f"\n  {line}" for line in failures + absent)
    raise UserError(
        f"no source gave the files of data.source:{tried}\n"
        "Try again later, or set GCNPIPE_MIRROR to a folder or URL that holds them."
    )


def _mirrored(paths: list[str]) -> dict[str, str]:
    """Each path's place in the mirror, by the name to print. A mirror's URL may hold a secret."""
    mirror = os.environ.get("GCNPIPE_MIRROR", "")
    shown = "$GCNPIPE_MIRROR" if "://" in mirror else mirror
    return {inside(shown, path): inside(mirror, path) for path in paths if mirror}


def _url_sources(params: DataParams, folder: Path) -> Iterator[Source]:
    name = PurePosixPath(url_path(params.source)).name.lstrip(".") or "graph"
    expected = str(params.sha256).lower()

    def save(location: str) -> None:
        with atomic(folder / name) as scratch:
            # Some servers label a .tgz itself as encoded with gzip. The checksum tells.
            for decode in (True, False):
                with scratch.open("w+b") as file:
                    decoded = transfer(location, file, URL_LIMIT, decode)
                    file.seek(0)
                    found = hashlib.file_digest(file, "sha256").hexdigest()
                if found == expected or not decoded:
                    break
            _verify(name, found, expected)

    mirror = os.environ.get("GCNPIPE_MIRROR", "")
    is_the_file = is_url(mirror) and url_path(mirror) == url_path(params.source)
    locations = {"$GCNPIPE_MIRROR": mirror} if is_the_file else _mirrored([name])
    for shown, location in (locations | {params.source: params.source}).items():
        yield shown, partial(save, location)


def _named_sources(params: DataParams, folder: Path) -> Iterator[Source]:
    dataset = DATASETS[params.source]

    def save(read: Callable[[], Files]) -> None:
        files = read()
        for name, expected in dataset.files.items():
            if name not in files:
                raise Unusable(f"it holds no {name}")
            _verify(name, hashlib.sha256(files[name]).hexdigest(), expected)
        for name, content in files.items():
            with atomic(folder / name) as scratch:
                scratch.write_bytes(content)

    for shown, location in (_mirrored(dataset.mirrored) | {u: u for u in dataset.urls}).items():
        yield shown, partial(save, partial(_fetch, location, dataset.files))
    if params.source == "cora":
        yield "the graphdatascience package", partial(save, packaged_cora)


def _verify(name: str, found: str, expected: str) -> None:
    if found != expected:
        raise Unusable(f"{name} is corrupt or another file: its SHA-256 is {found}, not {expected}")


def _fetch(location: str, names: Collection[str]) -> Files:
    """The files called `names`, from a folder or an archive."""
    if url_path(location).endswith("/"):
        return {name: _read(inside(location, name)).getvalue() for name in names}
    try:
        return dict(_members(_read(location), names))
    except tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError, OSError:
        raise Unusable("the archive is corrupt or cut short") from None


def _read(location: str) -> io.BytesIO:
    content = io.BytesIO()
    transfer(location, content, NAMED_LIMIT)
    return content


def _members(content: io.BytesIO, names: Collection[str]) -> Iterator[tuple[str, bytes]]:
    """Read members into memory by their base names, so an archive's paths never reach the disk."""
    if zipfile.is_zipfile(content):
        with zipfile.ZipFile(content) as zipped:
            paths = {PurePosixPath(path).name: path for path in zipped.namelist()}
            for name in paths.keys() & names:
                with zipped.open(paths[name]) as stream:
                    yield name, stream.read(NAMED_LIMIT)
        return
    content.seek(0)
    with tarfile.open(fileobj=content) as tar:
        for member in tar:
            if member.offset_data + member.size > NAMED_LIMIT:
                raise Unusable(f"it expands past the limit of {NAMED_LIMIT >> 20} MiB")
            name = PurePosixPath(member.name).name
            if name in names and member.isfile() and (file := tar.extractfile(member)):
                yield name, file.read()
