"""Record the checksum of one of the user's files, so that an edit to it reruns `prepare`."""

import hashlib
import sys
from pathlib import Path

from gcnpipe.core import layout
from gcnpipe.core.errors import exit_on_error
from gcnpipe.core.files import write_text
from gcnpipe.sources.params import DataParams


def main(key: str) -> None:
    path = Path(DataParams.load().files[key])
    lines = []
    for file in sorted(filter(Path.is_file, [path, *path.rglob("*")])):
        with file.open("rb") as stream:
            lines.append(f"{hashlib.file_digest(stream, 'sha256').hexdigest()}  {file.name}\n")
    write_text(layout.RAW / f"{key}.sha256", "".join(lines))


if __name__ == "__main__":
    with exit_on_error():
        main(sys.argv[1])
