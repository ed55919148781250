"""Try each source in turn until one gives files with the right checksums."""

import hashlib
import io
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

from gcnpipe.core.errors import UserError
from gcnpipe.core.files import atomic
from gcnpipe.sources.catalog import DATASETS
from gcnpipe.sources.packaged import packaged_cora
from gcnpipe.sources.params import DataParams, is_url
from gcnpipe.sources.transfer import Absent, Unusable, transfer

NAMED_LIMIT = 2**27  # bytes; the largest file of a named data set has 25 million
URL_LIMIT = 2**36

Files = dict[str, bytes]
Source = tuple[str, Callable[[], object]]  # where it is, and what saves its verified files


def download(params: DataParams, folder: Path) -> None:
    """Save the files of `params.source` in `folder`, and say which source served them."""
    sources = _url_sources if is_url(params.source) else _named_sources
    failures, absent = [], []
    for location, save in sources(params, folder):
        location = re.sub("//[^/]*@", "//", location)  # keep a password out of logs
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


def _mirrored(paths: list[str]) -> list[str]:
    mirror = os.environ.get("GCNPIPE_MIRROR")
    return [f"{mirror.rstrip('/')}/{path}" for path in paths] if mirror else []


def _url_sources(params: DataParams, folder: Path) -> Iterator[Source]:
    name = PurePosixPath(urlsplit(params.source).path).name or "graph"

    def save(location: str) -> None:
        with atomic(folder / name) as scratch, scratch.open("w+b") as file:
            transfer(location, file, URL_LIMIT)
            file.seek(0)
            _verify(name, hashlib.file_digest(file, "sha256").hexdigest(), params.sha256)

    for location in [*_mirrored([name]), params.source]:
        yield location, partial(save, location)


def _named_sources(params: DataParams, folder: Path) -> Iterator[Source]:
    dataset = DATASETS[params.source]

    def save(read: Callable[[], Files]) -> None:
        files = read()
        for name, expected in dataset.files.items():
            if name not in files:
                raise Unusable(f"it holds no {name}")
            _verify(name, hashlib.sha256(files[name]).hexdigest(), expected)
        if None in dataset.files.values():
            _pin(files, params)
        for name, content in files.items():
            with atomic(folder / name) as scratch:
                scratch.write_bytes(content)

    for location in [*_mirrored(dataset.mirrored), *dataset.urls]:
        yield location, partial(save, partial(_fetch, location, dataset.files))
    if params.source == "cora":
        yield "the graphdatascience package", partial(save, packaged_cora)


def _verify(name: str, found: str, expected: str | None) -> None:
    if expected and found != expected.lower():
        raise Unusable(f"{name} is corrupt or another file: its SHA-256 is {found}, not {expected}")


def _pin(files: Files, params: DataParams) -> None:
    """Hold files that have no known checksums to the one that the user recorded."""
    found = hashlib.sha256(b"".join(files[name] for name in sorted(files))).hexdigest()
    _verify(params.source, found, params.sha256)
    if not params.sha256:
        print(
            f"No checksum is known for {params.source}, so its files are not verified. "
            f"To accept only these bytes from now on, set data.sha256 to {found}"
        )


def _fetch(location: str, names: Collection[str]) -> Files:
    """The files called `names`, from a folder or an archive."""
    if location.endswith("/"):
        return {name: _read(location + name).getvalue() for name in names}
    try:
        return dict(_members(_read(location), names))
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError, OSError):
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
