"""Embed texts with a pinned model, each of them only once."""

import hashlib
import io
import json
import sqlite3
from contextlib import closing, redirect_stderr
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from gcnpipe.core.errors import UserError
from gcnpipe.core.progress import progress
from gcnpipe.data.arrays import Array
from gcnpipe.features.text.store import cache_folder, pin

BATCH = 64  # texts; an interrupted run loses no more


def embed(texts: list[str], model: str) -> Array:
    """Vectors [n, D] of unit length, for distinct texts. The model is loaded only for new ones."""
    folder = cache_folder(pin(model))
    path = folder / "embeddings.sqlite"
    try:
        with closing(sqlite3.connect(path, timeout=60)) as cache:
            cache.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
            if new := [text for text in texts if _look_up(cache, text) is None]:
                with redirect_stderr(io.StringIO()):  # its progress bar would go into logs too
                    loaded = _load(folder / "model")
                _add(cache, new, loaded)
            return np.stack([np.frombuffer(_look_up(cache, text), "<f4") for text in texts])
    except sqlite3.DatabaseError as error:
        raise UserError(
            f"{path} cannot be used ({error}). It is only a cache: delete it, or set "
            "GCNPIPE_CACHE to another folder."
        ) from None


def _key(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()


def _look_up(cache: sqlite3.Connection, text: str) -> Any:
    row = cache.execute("SELECT vector FROM vectors WHERE key = ?", [_key(text)]).fetchone()
    return row and row[0]


def _add(cache: sqlite3.Connection, texts: list[str], model: Any) -> None:
    texts = sorted(texts, key=lambda text: (len(text), text))  # like lengths need little padding
    with progress(None, "embedding", total=len(texts), unit=" texts") as bar:
        for start in range(0, len(texts), BATCH):
            batch = texts[start : start + BATCH]
            vectors = model.encode(batch, normalize_embeddings=True, show_progress_bar=False)
            rows = zip(
                map(_key, batch), map(np.ndarray.tobytes, vectors.astype("<f4")), strict=True
            )
            with cache:
                cache.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
            bar.update(len(batch))


@lru_cache(maxsize=1)
def _load(folder: Path) -> Any:
    from sentence_transformers import SentenceTransformer  # of the extra `text`

    try:
        _require_own_modules(folder)
        return SentenceTransformer(
            str(folder),
            device="cpu",
            local_files_only=True,
            trust_remote_code=False,
            # Left open, the attention could be a kernel that the model's config has fetched.
            model_kwargs={"use_safetensors": True, "attn_implementation": "eager"},
        ).float()
    except Exception as error:  # a model's files can be wrong in any way
        reason = str(error).strip().split("\n")[0]
        raise UserError(
            f"The text model {folder.parent.name} cannot be loaded: {reason} Choose a "
            "sentence-transformers model with safetensors weights and no code of its own."
        ) from None


def _require_own_modules(folder: Path) -> None:
    """The copy holds no pickle, but a path could lead out of it to one."""
    listing = folder / "modules.json"
    for module in json.loads(listing.read_bytes()) if listing.exists() else []:
        if not (folder / module["path"]).resolve().is_relative_to(folder.resolve()):
            raise ValueError(f"its module {module['path']!r} lies outside its folder.")
