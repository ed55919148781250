"""Record the checksum of one of the user's files, so that an edit to it reruns `prepare`."""

import sys

from gcnpipe.core.errors import exit_on_error
from gcnpipe.core.files import write_text
from gcnpipe.inputs.sources.own import checksums, record
from gcnpipe.inputs.sources.params import DataParams


def main(role: str) -> None:
    write_text(record(role), checksums(DataParams.load().paths()[role]))


if __name__ == "__main__":
    with exit_on_error():
        main(sys.argv[1])
