"""Find a text model, pin its revision, and keep a copy of the files that cannot run code.

A pinned name is `NAME@REVISION`: a commit of the Hugging Face Hub, or a folder's checksum.
"""

import hashlib
import os
import re
import shutil
from importlib.util import find_spec
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from gcnpipe.core.errors import UserError
from gcnpipe.core.files import atomic, digest
from gcnpipe.inputs.sources.own import locate
from gcnpipe.inputs.sources.transfer import is_offline

SUGGESTED = "sentence-transformers/all-MiniLM-L6-v2"
DATA_FILES = ["*.safetensors", "*.json", "*.txt", "*.model"]  # no pickle and no Python
PINNED = re.compile(r"(.+)@([0-9a-f]{40}|sha256-[0-9a-f]{32})")


def pin(model: str, root: Path | None = None) -> str:
    """The pinned name of a model, which is then in the cache. `root` is the project."""
    _require_library()
    name, revision = found.groups() if (found := PINNED.fullmatch(model)) else (model, None)
    if revision and (cache_folder(model) / "model").is_dir():
        return model
    source = (root / Path(name).expanduser() if root else locate(name)).resolve()
    if source.is_dir():
        present = _checksum(source, _data_files(source, name))
    else:
        source = _download(name, revision)
        present = source.name
    if revision not in (None, present):
        raise UserError(
            f"The text model in {name} has changed since it was pinned at {revision}. Restore it, "
            f"or pin it anew and train again: gcnpipe init . --accept --text-model {name}"
        )
    pinned = f"{name}@{present}"
    _copy(source, _data_files(source, name), cache_folder(pinned))
    return pinned


def cache_folder(pinned: str) -> Path:
    """The folder, outside every project, that holds a model's copy and its embeddings."""
    cache = os.environ.get("GCNPIPE_CACHE") or user_cache_path("gcnpipe")
    return Path(cache) / "text" / Path(pinned).name


def _require_library() -> None:
    if not find_spec("sentence_transformers"):
        raise UserError(
            "A text model (prepare.text_model) needs gcnpipe's `text` extra. "
            "In gcnpipe's own folder, run: pip install '.[text]'"
        )


def _download(name: str, revision: str | None) -> Path:
    """The Hub client's folder for that commit, which is named after it."""
    from huggingface_hub import snapshot_download  # of the extra `text`

    try:
        folder = snapshot_download(
            name, revision=revision, allow_patterns=DATA_FILES, local_files_only=is_offline()
        )
    except Exception as error:  # the client's own, or those of whichever HTTP library it uses
        reason = "GCNPIPE_OFFLINE is set" if is_offline() else str(error).strip().split("\n")[0]
        raise UserError(
            f"The text model {name!r} is no folder here, and could not be downloaded ({reason}). "
            f"Name a folder, or a Hugging Face model such as {SUGGESTED}."
        ) from None
    return Path(folder)


def _data_files(folder: Path, name: str) -> list[Path]:
    if not any(folder.glob("*.safetensors")) and not any(folder.glob("0_*/*.safetensors")):
        raise UserError(
            f"The text model {name!r} has no .safetensors weights. Other formats are pickles, "
            "which can run code. Convert it, or choose another model."
        )
    files = (path.relative_to(folder) for kind in DATA_FILES for path in folder.rglob(kind))
    return sorted(file for file in files if not any(part[0] == "." for part in file.parts))


def _checksum(folder: Path, files: list[Path]) -> str:
    listing = sorted(f"{digest(folder / file, 'sha256')} {file.as_posix()}" for file in files)
    return "sha256-" + hashlib.sha256("\n".join(listing).encode()).hexdigest()[:32]


def _copy(source: Path, files: list[Path], cached: Path) -> None:
    cached.mkdir(mode=0o700, parents=True, exist_ok=True)  # embeddings tell what the texts say
    with FileLock(cached / "lock"):
        if (cached / "model").is_dir():
            return
        with atomic(cached / "model") as copy:
            for file in files:
                (copy / file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source / file, copy / file)
