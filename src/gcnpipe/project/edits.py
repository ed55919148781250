"""Whether the user's files are still those that a project's model was trained on."""

from pathlib import Path

from gcnpipe.core import layout
from gcnpipe.core.errors import some
from gcnpipe.core.params import read_params
from gcnpipe.inputs.sources.own import checksums, locate, members, record
from gcnpipe.project.digests import Digests
from gcnpipe.project.lock import Lock


def old_data_notes(root: Path) -> list[str]:
    """A line for whoever uses the model, if its data has been edited."""
    names = edited_inputs(root)
    line = (
        f"{some(names)} changed since the model was trained. This answer rests on the old data. "
        "Run `dvc repro` to use the new."
    )
    return [line] if names else []


def edited_inputs(root: Path) -> list[str]:
    """The user's files that differ from those that `prepare` read. An absent one is no edit."""
    params = read_params(root / layout.PARAMS) if (root / layout.PARAMS).exists() else {}
    files = (params.get("data") or {}).get("files") or {}
    paths = {role: locate(str(root / Path(name).expanduser())) for role, name in files.items()}
    watched = [role for role in files if members(paths[role]) and (root / record(role)).exists()]
    digests = Digests(root)
    edited = [
        files[role]
        for role in watched
        if (root / record(role)).read_text("utf-8") != checksums(paths[role], digests.of_file)
    ]
    if edited or not watched or watched != list(files):
        return edited
    # `watch` may have run since `prepare` did.
    read = Lock.read(root).hashes("prepare", "deps").get(layout.RAW.as_posix())
    return [] if read in (None, digests.as_in_lock(root / layout.RAW)) else ["the data"]
