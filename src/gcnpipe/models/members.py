"""The models that stand beside the GNN in a blend."""

from gcnpipe.models.linear import Linear
from gcnpipe.models.tabular import Tabular
from gcnpipe.models.trees import Trees

# Each one's class, and whether it reads the label columns, which mislead among near-duplicates.
MEMBERS: dict[str, tuple[type[Tabular], bool]] = {
    "linear": (Linear, True),
    "trees": (Trees, True),
    "trees_without_labels": (Trees, False),
}
