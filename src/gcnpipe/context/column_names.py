"""What each context column is called."""

from gcnpipe.context.plan import Aggregate

OWN = "own columns"
_WORDS = {"mean": "mean", "max": "highest", "min": "lowest", "sum": "total", "plain sum": "sum of"}


def column_names(
    aggregate: Aggregate, relation: str, path: str | None, things: list[str]
) -> list[str]:
    """`things` name what is aggregated: features, edge columns, positions or labels.

    Among several tables, the `path` says whose they are.
    """
    kind, message = f"{relation} " if relation else "", aggregate.message
    if message == "colours":
        return [f"number of nodes in {thing}" for thing in things]
    if path:
        whom = f"edges to {path}" if aggregate.evidence == "edges" else path
    elif message == "propagated labels":
        whom = "the wider neighbourhood"
    elif len(aggregate.path) > 1:
        whom = "nodes two hops away"
    else:
        whom = f"{kind}{'edges' if aggregate.evidence == 'edges' else 'neighbours'}"
    if aggregate.statistic == "count":
        return [f"number of {whom}"]
    if aggregate.evidence == "labels":
        return [f"{thing} among {whom}" for thing in [*things, "known labels"]]
    return [f"{_WORDS[aggregate.statistic]} {thing} of {whom}" for thing in things]
