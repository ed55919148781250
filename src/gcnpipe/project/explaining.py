"""The work of `gcnpipe explain`: from the IDs that a user names to an explanation in words."""

import numpy as np
import pyarrow as pa

from gcnpipe.core import layout, spreadsheet
from gcnpipe.core.errors import UserError
from gcnpipe.data.predictions import load_predictions
from gcnpipe.prediction import explain as reasons
from gcnpipe.prediction.news import News
from gcnpipe.prediction.predictor import Predictor
from gcnpipe.project import last_update
from gcnpipe.project.trained import load_stored
from gcnpipe.reports.explanation import Worded
lazy from gcnpipe.pairs.explain import explain_pair
lazy from gcnpipe.pairs.suggester import Suggester


def explain_link(source_id: str, target_id: str | None) -> Worded:
    """With no `target_id`, of the source's best suggestion."""
    suggester = load_stored(Suggester)
    if (last := last_update.recall(suggester)) and len(last[0].edges.pairs) + len(last[0].nodes):
        print("With the rows that the last `gcnpipe predict` was given:")
        suggester = suggester.knowing(last[0])
    ranker, links = suggester.latest, suggester.links

    def find(name: str, of_set: int) -> int:
        node = suggester.find(pa.array([name]), of_set)[0]
        if node < 0 and suggester.node_sets:  # as explanations print it: customer:32
            prefix = f"{suggester.node_sets.schema.node_sets[of_set]}:"
            node = suggester.find(pa.array([name.removeprefix(prefix)]), of_set)[0]
        if node < 0:
            raise UserError(f"no node at that end has the ID {name!r}. See {layout.PREDICTIONS}.")
        return int(node)

    source = find(source_id, links.relation.source)
    if target_id is not None:
        target = find(target_id, links.relation.target)
    elif len(best := next(ranker.suggest(np.array([source]), 1)).pairs):
        target = int(best[0, 1])
    else:
        raise UserError(f"{source_id!r} has no suggestion. Name the other end too.")
    if source == target:
        raise UserError("a link joins two nodes. Name another as its second end.")
    found = explain_pair(ranker, links, source, target)
    named = {c.number: (suggester.ids[c.number].as_py(), "") for c in found.neighbours}
    title = " to ".join(suggester.names(np.array([source, target])).to_pylist())
    return Worded(found, f"A link from {title}", links.format_value, named, ranker.describer.names)


def explain_node(node_id: str) -> list[Worded]:
    """Or a whole graph. Of several labels, each has an explanation of its own."""
    predictor = load_stored(Predictor)
    news = News(predictor, *last) if (last := last_update.recall(predictor)) else None
    ids, target = news.ids if news else predictor.ids, predictor.target
    if ids.index(node_id).as_py() < 0:
        node_id = spreadsheet.unescape_formula(node_id)
    if news and (place := ids.take(news.given).index(node_id).as_py()) >= 0:
        node = int(news.given[place])  # a new whole graph may have a known one's name
    else:
        news, ids = None, predictor.ids
        node = ids.index(node_id).as_py()
    scorer = news.scorer if news else predictor.scorer_of(node)
    if not 0 <= node < scorer.size or scorer.sets[node]:
        raise UserError(
            f"no node that is predicted for has the ID {node_id!r}. {layout.PREDICTIONS} lists "
            "them, and for a new node `gcnpipe predict` must come first."
        )
    if news:
        print("As the last `gcnpipe predict` scored it:")
    found = reasons.explain(scorer, target, node)

    shown = np.unique([node, *(cause.number for each in found for cause in each.neighbours)])
    judged = shown[scorer.sets[shown] == 0]
    if news:
        answers = news.answers(judged)
    else:
        answers = target.answer(predictor.delivered(load_predictions(layout.DATA), judged), judged)
    captions = dict(zip(judged.tolist(), target.captions(answers), strict=True))
    named = {n: (ids[n].as_py(), captions.get(n, "")) for n in shown.tolist()}
    names = reasons.cause_names(scorer, predictor.encoders.names)
    return [Worded(each, node_id, target.format_value, named, names) for each in found]
