"""Read the graph, number its nodes and encode their features."""

from collections.abc import Iterator
from contextlib import contextmanager

from gcnpipe import steps
from gcnpipe.core import layout
from gcnpipe.core.errors import UserError, exit_on_error
from gcnpipe.core.files import write_json
from gcnpipe.data.params import PrepareParams
from gcnpipe.features.summary import summarize
from gcnpipe.inputs.read import read_graph
from gcnpipe.inputs.sources.own import as_watched
from gcnpipe.inputs.sources.params import DataParams
from gcnpipe.tasks.splits import SplitParams


@contextmanager
def with_way_back() -> Iterator[None]:
    """DVC deletes a stage's outputs before it runs, and the trained model needs this one's."""
    try:
        yield
    except UserError as error:
        if (
            layout.PREPARED.exists()
            or not layout.LOCK.exists()
            or layout.PREPARED.as_posix() not in layout.LOCK.read_text("utf-8")
        ):
            raise
        raise UserError(
            f"{error}\nDVC has removed {layout.PREPARED}. `dvc checkout` brings the old model back."
        ) from None


def main() -> None:
    params, paths = PrepareParams.load(), DataParams.load().paths()
    # Readers may map a file, and so read it as late as `prepare`.
    with with_way_back(), as_watched(paths):
        prepared = steps.prepare(read_graph(paths, params), SplitParams.load().test_from)
    print(*prepared.lines(), sep="\n")
    prepared.save(layout.PREPARED)
    write_json(layout.DATA_SUMMARY, summarize(prepared))


if __name__ == "__main__":
    with exit_on_error():
        main()
