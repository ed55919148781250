"""A column of labels as class numbers."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from gcnpipe.core.errors import UserError, some
from gcnpipe.data.arrow import Column, own_type
from gcnpipe.data.graph import UNLABELLED, Graph
from gcnpipe.data.schema import ACCEPT
from gcnpipe.inputs.spelling import YES_AND_NO, distinct, meaning, truth
from gcnpipe.tasks.guess import is_quantity, separator_of
from gcnpipe.tasks.markers import find_markers

MAX_CLASSES = 2000  # scores take N x C floats, and the confusion matrix C x C
MAX_ALONE = 20  # classes of one node; more, if they hold most nodes, are measurements or IDs


def with_labels(graph: Graph, column: Column, where: str) -> Graph:
    """The graph with these labels, and with how they were read in its params and notes."""
    params = graph.params
    codes, cells = distinct(column, where)
    counts: Counter[str] = Counter()
    for cell, count in zip(cells, np.bincount(codes % len(cells)).tolist(), strict=False):
        counts[cell] += count

    vouched = [str(name) for name in params.classes]
    listed = {meaning(str(marker)): marker for marker in params.unlabelled}
    labels = [cell for cell in counts if meaning(cell) not in {"", *listed}]
    markers = find_markers(labels, vouched, where)
    labels = [label for label in labels if label not in markers]
    sizes = {label: counts[label] for label in labels}
    if params.task is None:
        _require_classes(sizes, where)

    class_of = _merge_spellings(sizes, vouched, where)
    classes = sorted(set(class_of.values()))
    if params.recorded:
        _require_same_classes(classes, vouched, where)
    numbers = {name: number for number, name in enumerate(classes)}
    by_cell = [numbers[class_of[cell]] if cell in class_of else UNLABELLED for cell in cells]
    encoded = np.array(by_cell, np.int32)[codes]
    _check_sizes(classes, np.bincount(encoded[encoded != UNLABELLED]), where)

    present = set(map(meaning, counts))
    idle = [marker for word, marker in listed.items() if word not in present]
    notes = [f"No label is {marker!r}, so that --unlabelled marks nothing" for marker in idle]
    losses = [f"The label {m!r} is taken to mean unlabelled ({counts[m]:,} nodes)" for m in markers]
    losses += [f"The label {a!r} is read as {b!r}" for a, b in class_of.items() if a != b]
    return replace(
        graph,
        labels=encoded,
        classes=classes,
        label_type=own_type(column),
        params=params.replace(
            task="classification", classes=classes, unlabelled=[*params.unlabelled, *markers]
        ),
        notes=graph.notes + notes,
        warnings=graph.warnings + losses,
    )


def _require_classes(sizes: dict[str, int], where: str) -> None:
    if is_quantity(sizes):
        cause = f"{len(sizes):,} different numbers. Predicting a quantity is regression"
    elif mark := separator_of(sizes):
        example = next(label for label in sizes if mark in label)
        cause = f"several labels in a cell, as in {example!r}. That is a multi-label task"
    else:
        return
    raise UserError(
        f"{where} holds {cause}, which gcnpipe cannot do yet. If each different value is a class "
        "of its own, say --task classification (prepare.task)."
    )


def _merge_spellings(sizes: dict[str, int], vouched: list[str], where: str) -> dict[str, str]:
    """Each label's class: the spelling that the user vouched for, or else the commonest."""
    key = truth if _says_yes_or_no({meaning(name) for name in [*sizes, *vouched]}) else meaning
    spellings, named = defaultdict(list), defaultdict(list)
    for label in sorted(sizes, key=lambda label: (-sizes[label], label)):
        spellings[key(label)].append(label)
    for name in vouched:
        named[key(name)].append(name)

    class_of: dict[str, str] = {}
    for word, labels in spellings.items():
        if len(labels) > 1 and not named[word] and isinstance(word, str) and _is_letter(word):
            a, b = labels[:2]
            raise UserError(
                f"{where} holds both {a!r} and {b!r}. Say --class={a} if they are one class, and "
                f"add --class={b} if they are two (prepare.classes)."
            )
        first = (named[word] or labels)[0]
        class_of |= {label: label if label in named[word] else first for label in labels}
    return class_of


def _says_yes_or_no(words: set[str]) -> bool:
    """True of Y, yes and n, or of 1, 0, true and false; but not of the letters T, F and N."""
    used = [(yes, no) for yes, no in YES_AND_NO if words & (yes | no)]
    only_those = all(truth(word) is not None for word in words)
    return only_those and all(words & yes and words & no for yes, no in used)


def _is_letter(word: str) -> bool:
    """The case of a lone letter may count, as in the alleles A and a."""
    return len(word) == 1 and word != word.upper()


def _require_same_classes(classes: list[str], recorded: list[str], where: str) -> None:
    if new := sorted(set(classes) - set(recorded)):
        raise UserError(
            f"{where} has a class that this project has not seen: {some(list(map(repr, new)))}. "
            f"{ACCEPT} If it means that the label is unknown, add it to prepare.unlabelled."
        )
    if gone := sorted(set(recorded) - set(classes)):
        raise UserError(f"{where} no longer has the class {some(list(map(repr, gone)))}. {ACCEPT}")


def _check_sizes(classes: list[str], sizes: np.ndarray, where: str) -> None:
    if len(classes) < 2:
        found = f"only one class, {classes[0]!r}" if classes else "no labels"
        raise UserError(
            f"{where} has {found}. Label nodes of at least two classes, "
            "and check prepare.label and prepare.unlabelled."
        )
    if len(classes) > MAX_CLASSES:
        raise UserError(
            f"{where} has {len(classes):,} different values, and the limit is {MAX_CLASSES:,} "
            "classes. Name another label column, or group the values into classes."
        )
    if (alone := np.count_nonzero(sizes == 1)) > max(MAX_ALONE, sizes.sum() / 2):
        raise UserError(
            f"{where} has {len(classes):,} classes, and {alone:,} of them have one node each. "
            "Name another label column, or group the values into classes."
        )
