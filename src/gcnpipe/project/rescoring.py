"""The work of `gcnpipe predict`. Each function writes its files, and returns lines to print."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from gcnpipe.inputs.updates import pair_columns, read_for
from gcnpipe.prediction.news import Which
from gcnpipe.prediction.output import write_predictions
from gcnpipe.project import last_update
from gcnpipe.project.daily import Files, read_new_graph, read_news, resent, trained_reading
from gcnpipe.project.trained import load_stored
lazy from gcnpipe.pairs.suggester import Suggester, best_overall


def predict_nodes(
    files: Files, labels: Path | None, which: Which, out: Path, queue: Path | None
) -> list[str]:
    """For a model of nodes, or of whole graphs."""
    news, lines = read_news(files, labels)
    scored = news.nodes(which)
    answers = news.answers(scored)
    write_predictions(out, [news.table(scored, answers)])
    if queue:
        write_predictions(queue, [news.queue(scored, answers)])
    last_update.keep(news.predictor, news.update, news.labels, scored)

    new = scored[scored >= len(news.predictor.ids)]
    if files.graphs:
        lines.append(f"Predicted for {len(new):,} new graphs, into {out}.")
    else:
        lines.append(
            f"Predicted for {len(new):,} new nodes and {len(scored) - len(new):,} known ones, "
            f"with {len(news.update.edges.pairs):,} new edges, into {out}."
        )
    if alone := len(np.setdiff1d(new, news.update.edges.pairs)):
        lines.append(f"New nodes with no edge, and so no help from neighbours: {alone:,}.")
    return lines


def predict_links(
    files: Files, pairs: Path | None, which: Which, out: Path, queue: Path | None
) -> list[str]:
    """Score the `pairs`, or else suggest links."""
    before = load_stored(Suggester)
    params = trained_reading(before)
    new, lines = read_new_graph(before, params, files)
    suggester = before.after(new)
    assert suggester.news is not None
    lines = lines + resent(new, suggester.news) if any(files) else []
    chosen = {"all": None, "given": new.nodes, "affected": suggester.affected()}[which]
    sources = suggester.sources(chosen)
    if pairs:
        ends = before.types.ends or []
        given = read_for(pairs, "pairs", params, suggester.bare_ids, ends)
        table = suggester.scores(*pair_columns(given, ends), given.name)
        lines.append(f"Scored {len(table):,} pairs, into {out}.")
        if unknown := table["score"].null_count:
            lines.append(f"Pairs with no score, as they name an unknown node: {unknown:,}")
    else:
        table = pa.concat_tables(suggester.suggestions(sources))
        lines.append(f"Suggested {len(table):,} links for {len(sources):,} nodes, into {out}.")
    write_predictions(out, [table])
    if queue:
        write_predictions(queue, [best_overall(table, suggester.links.relation.is_mutual)])
    last_update.keep(before, suggester.news, before.known, sources)
    return lines
