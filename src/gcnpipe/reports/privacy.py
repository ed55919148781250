"""What a report may say of where its data came from."""

import re
from pathlib import PureWindowsPath
from typing import Any


def without_paths(params: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """A report gets passed around. So a file keeps only its name, and a URL loses its login."""
    data, prepare = dict(params.get("data", {})), dict(params.get("prepare", {}))
    if data.get("files"):
        data["files"] = {key: PureWindowsPath(path).name for key, path in data["files"].items()}
    source = str(data.get("source", "files"))
    data["source"] = re.sub(r"^file:.*/", "", re.sub(r"://(?:[^/]*@)?([^?#]*).*", r"://\1", source))
    if not re.fullmatch(r"\w[\w.-]*(/[\w.@-]+)?", model := prepare.get("text_model") or "a"):
        prepare["text_model"] = PureWindowsPath(model).name
    return params | {"data": data, "prepare": prepare}
