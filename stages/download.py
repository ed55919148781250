"""Fetch and verify a named data set or a URL. The user's own files stay where they are."""

from gcnpipe.core import layout
from gcnpipe.core.errors import exit_on_error
from gcnpipe.core.files import write_text
from gcnpipe.inputs.sources.download import download
from gcnpipe.inputs.sources.params import DataParams


def main() -> None:
    params = DataParams.load()
    if params.source == "files":
        # DVC warns of an output folder that is empty.
        write_text(layout.DOWNLOAD / "README", "data.files in params.yaml names the data.\n")
    else:
        download(params, layout.DOWNLOAD)


if __name__ == "__main__":
    with exit_on_error():
        main()
