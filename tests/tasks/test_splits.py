import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gcnpipe.core.errors import UserError
from gcnpipe.data.examples import Examples
from gcnpipe.tasks.splits import STRATEGIES, SplitParams, split_nodes

LABELS = np.random.default_rng(0).integers(-1, 7, 3000)
OWN = np.random.default_rng(1).integers(-1, 3, (2, 3000))
seeds = st.integers(0, 2**32 - 1)


def split(labels=LABELS, parts=None, ids=None, **params):
    ids = pa.array(ids or [f"n{i}" for i in range(len(labels))])
    examples = Examples(np.arange(len(labels)), np.asarray(labels))
    examples = examples[examples.targets >= 0]
    return split_nodes(examples, examples.targets, ids, parts, SplitParams.parse(params))


def membership(parts, size=3000):
    numbers = np.full(size, -1)
    for number, part in enumerate(parts.values()):
        numbers[part.nodes] = number
    return numbers


@given(st.sampled_from([name for name in STRATEGIES if name != "time"]), seeds)
def test_parts_are_disjoint_labelled_ascending_and_repeatable(strategy, seed):
    parts = split(parts=OWN, strategy=strategy, seed=seed)
    nodes = np.concatenate([part.nodes for part in parts.values()])
    assert len(set(nodes)) == len(nodes)
    for part in parts.values():
        assert (np.diff(part.nodes) > 0).all()
        assert (part.targets == LABELS[part.nodes]).all() and (part.targets >= 0).all()
    assert (membership(parts) == membership(split(parts=OWN, strategy=strategy, seed=seed))).all()


@pytest.mark.parametrize("strategy", ["classic", "per_class", "fractions"])
def test_the_seed_changes_a_random_split(strategy):
    one, other = (membership(split(strategy=strategy, seed=seed)) for seed in (0, 1))
    assert (one != other).sum() > 200


def test_the_sizes_in_common_use():
    classic, per_class = split(), split(strategy="per_class")
    assert np.bincount(classic["train"].targets).tolist() == [20] * 7
    assert (len(classic["validation"]), len(classic["test"])) == (500, 1000)
    assert np.bincount(per_class["train"].targets).tolist() == [20] * 7
    assert np.bincount(per_class["validation"].targets).tolist() == [30] * 7
    assert len(per_class["test"]) == (LABELS >= 0).sum() - 350


def test_by_position_follows_the_rows_whatever_their_labels():
    for labels in (np.arange(600) % 3, np.arange(600) // 400):
        found = membership(split(labels, strategy="by_position"), 600)
        assert found.tolist() == [0] * 150 + [1] * 350 + [2] * 100


@given(st.lists(st.integers(1, 40), min_size=1, max_size=8), seeds)
def test_fractions_share_out_every_class_however_rare(sizes, seed):
    sizes = np.array([10, *sizes])
    parts = split(np.arange(len(sizes)).repeat(sizes), strategy="fractions", seed=seed)
    counts = np.array([np.bincount(p.targets, minlength=len(sizes)) for p in parts.values()])
    assert (counts.sum(0) == sizes).all()
    assert ((counts > 0) == (sizes >= [[1], [2], [3]])).all()
    assert np.abs(counts - sizes * [[0.6], [0.2], [0.2]]).max() <= 1


@given(seeds, st.integers(1, 100))
def test_new_rows_in_any_order_move_few_nodes(seed, added):
    size = 3000 - added
    before = membership(split(LABELS[:size], strategy="fractions", seed=seed))
    order = np.random.default_rng(seed).permutation(3000)
    grown = split(LABELS[order], ids=[f"n{i}" for i in order], strategy="fractions", seed=seed)
    after = membership(grown)[order.argsort()]
    assert (before != after)[:size].sum() <= min(2 * added, 40)


def test_fractions_are_the_same_on_every_platform():
    found = membership(split([0] * 10, ids=list("aé中defghij"), strategy="fractions"), 10)
    assert found.tolist() == [0, 0, 1, 0, 1, 0, 2, 2, 0, 0]


def test_given_takes_the_chosen_mask():
    found = membership(split(parts=OWN, strategy="given", mask=1))
    assert (found == np.where(LABELS >= 0, OWN[1], -1)).all()


def test_given_carves_a_missing_validation_part_from_train():
    own = np.where(OWN[:1] == 1, 0, OWN[:1])
    parts = split(parts=own, strategy="given")
    assert (own[0, parts["validation"].nodes] == 0).all()
    assert len(parts["train"]) / len(parts["validation"]) == pytest.approx(4, abs=0.1)
    assert (parts["test"].nodes == np.flatnonzero((own[0] == 2) & (LABELS >= 0))).all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"test_size": 5000}, "needs 5640 labelled nodes in all.*split.test_size"),
        ({"train_per_class": 1000}, "1000 labelled nodes in each class"),
        ({"strategy": "per_class", "validation_per_class": 900}, "validation_per_class"),
        ({"strategy": "by_position", "train_size": 2900}, "split.train_size"),
        ({"strategy": "fractions", "labels": [0, 0, 1]}, "no labelled node in its test part"),
        ({"train_fraction": 0.8}, "leave nothing to test on"),
        ({"strategy": "given"}, "holds no split"),
        ({"strategy": "given", "parts": OWN, "mask": 2}, "last split is 1"),
        ({"strategy": "given", "parts": np.full((1, 3000), 2)}, "in its train part"),
    ],
)
def test_an_impossible_split_is_one_clear_error(arguments, message):
    with pytest.raises(UserError, match=message):
        split(**arguments)
