"""Sum up the code and package versions that every stage shares, so that each need not list them."""

import hashlib
from pathlib import Path

from gcnpipe.core import layout
from gcnpipe.core.errors import exit_on_error
from gcnpipe.core.files import write_json
from gcnpipe.core.params import read_params


def main() -> None:
    code = hashlib.sha256()
    for path in map(Path, read_params(layout.PIPELINE)["stages"]["software"]["deps"]):
        for file in sorted(path.rglob("*.py")) if path.is_dir() else [path]:
            code.update(file.read_bytes())
    write_json(layout.SOFTWARE, {"code": code.hexdigest()})


if __name__ == "__main__":
    with exit_on_error():
        main()
