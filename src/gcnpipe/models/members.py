"""The models that stand beside the GNN in a blend."""

from collections.abc import Callable
from functools import partial

from gcnpipe.models.context_gnn import ContextGNN
from gcnpipe.models.forest import Forest
from gcnpipe.models.linear import Linear
from gcnpipe.models.model import Member
from gcnpipe.models.trees import Trees
from gcnpipe.models.votes import Votes
from gcnpipe.training.params import TrainParams

MEMBERS: dict[str, Callable[[TrainParams], Member]] = {
    "linear": Linear,
    "votes": Votes,
    "trees": Trees,
    "trees_without_labels": partial(Trees, with_labels=False),  # they mislead among near-duplicates
    "forest": Forest,
    "gnn_on_context": ContextGNN,
}
