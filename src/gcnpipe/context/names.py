"""What each context column is called."""

from gcnpipe.context.plan import Aggregate

OWN = "own columns"
_WORDS = {"mean": "mean", "max": "highest", "min": "lowest", "sum": "total"}
_REACH = {
    "labels": "{}neighbours",
    "labels two hops away": "nodes two hops away",
    "labels from afar": "the wider neighbourhood",
}


def column_names(aggregate: Aggregate, relation: str, things: list[str]) -> list[str]:
    """`things` name what is aggregated: features, edge columns, positions or labels."""
    kind, message = f"{relation} " if relation else "", aggregate.message
    if aggregate.statistic == "count":
        return [f"number of {kind}{'edges' if message == 'edge rows' else 'neighbours'}"]
    if message in _REACH:
        who = _REACH[message].format(kind)
        return [*(f"{thing} among {who}" for thing in things), f"known labels among {who}"]
    owners = {"edge columns": f"{kind}edges", "features from afar": "nodes two hops away"}
    whose = owners.get(message, f"{kind}neighbours")
    return [f"{_WORDS[aggregate.statistic]} {thing} of {whose}" for thing in things]
