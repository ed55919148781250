"""Read the graph, number its nodes and encode their features."""

from gcnpipe import steps
from gcnpipe.core import layout
from gcnpipe.core.errors import exit_on_error
from gcnpipe.core.files import write_json
from gcnpipe.data.schema import PrepareParams
from gcnpipe.features.summary import summarize
from gcnpipe.inputs.read import read_graph
from gcnpipe.inputs.sources.own import as_watched
from gcnpipe.inputs.sources.params import DataParams


def main() -> None:
    params, paths = PrepareParams.load(), DataParams.load().paths()
    with as_watched(paths):  # readers may map a file, and so read it as late as `prepare`
        graph = read_graph(paths, params)
        prepared = steps.prepare(graph)
    print(*prepared.lines(), sep="\n")
    prepared.save(layout.PREPARED)
    write_json(layout.DATA_SUMMARY, summarize(prepared))


if __name__ == "__main__":
    with exit_on_error():
        main()
