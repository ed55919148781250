"""A rival: the LightGBM script that a skilled user would write. It uses nothing of gcnpipe."""

import lightgbm
import numpy as np
import scipy.sparse as sp
from sklearn.decomposition import TruncatedSVD

FOLDS = 10
SETTINGS = {
    "learning_rate": 0.05,
    "feature_fraction": 0.5,
    "bagging_fraction": 0.8,
    "bagging_freq": 1,
    "max_bin": 63,
    "verbosity": -1,
}


def columns(edges: np.ndarray, features, nodes: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Own columns, their means over one and two hops, the degree, and the labels' shares nearby.

    `labels` [n, W] belong to the training `nodes`.
    """
    size = features.shape[0]
    links = sp.csr_array((np.ones(len(edges)), edges.T), (size, size))
    links = sp.csr_array((links + links.T) > 0, dtype=np.float32)
    links.setdiag(0)
    degree = links.sum(1)
    mean = sp.diags_array(1 / np.maximum(degree, 1)) @ links
    if features.shape[1] > 128:
        features = TruncatedSVD(64, random_state=0).fit_transform(features)
    own = features.toarray() if sp.issparse(features) else features

    def shares(visible: np.ndarray) -> np.ndarray:
        seeds = np.zeros((size, labels.shape[1] + 1))
        seeds[nodes[visible]] = np.c_[labels, np.ones(len(nodes))][visible]
        hops = mean @ seeds, mean @ (mean @ seeds)
        return np.hstack([hop[:, :-1] / np.maximum(hop[:, -1:], 1e-9) for hop in hops])

    nearby, fold = shares(np.ones(len(nodes), bool)), np.arange(len(nodes)) % FOLDS
    for hidden in range(FOLDS):  # or a node's own label would come back over two hops
        nearby[nodes[fold == hidden]] = shares(fold != hidden)[nodes[fold == hidden]]
    return np.c_[own, mean @ own, mean @ (mean @ own), degree, nearby]


def boost(goal: dict, train: tuple, validation: tuple, table: np.ndarray) -> np.ndarray:
    """Raw scores for the table's rows, from trees that stop early."""
    learn = lightgbm.Dataset(*train)
    stop = lightgbm.early_stopping(30, verbose=False)
    check = [learn.create_valid(*validation)]
    booster = lightgbm.train(SETTINGS | goal, learn, 1000, check, callbacks=[stop])
    return booster.predict(table, raw_score=True)
