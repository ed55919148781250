import numpy as np
import pytest

from gcnpipe.tasks.task import read_labels


@pytest.fixture(scope="session")
def labels_of():
    """Each node's class number, or -1 if it has no label."""

    def labels_of(graph):
        examples, numbers = read_labels(graph).examples, np.full(len(graph), -1)
        numbers[examples.nodes] = examples.targets
        return numbers

    return labels_of


@pytest.fixture(scope="session")
def classes_of():
    return lambda graph: read_labels(graph).target.names
