"""The names of classes or labels: which spellings are one name, and whether any is new."""

from collections import defaultdict
from shlex import quote

from gcnpipe.core.errors import UserError, some, suggest
from gcnpipe.data.params import ACCEPT, PrepareParams
from gcnpipe.inputs.spelling import YES_AND_NO, meaning, truth

MAX_NAMES = 2000  # predictions take N x C floats, and the confusion matrix C x C


def settle_names(
    sizes: dict[str, int], params: PrepareParams, where: str, are_new: bool = False
) -> dict[str, str]:
    """The name that each spelling stands for, given how many nodes have it.

    If the labels `are_new` to a trained model, each of its names is there, used or not.
    """
    vouched = [str(name) for name in params.classes]
    sizes = dict.fromkeys(vouched, 0) | sizes if are_new else sizes
    name_of = _merge_spellings(sizes, vouched, where)
    names = sorted(set(name_of.values()))
    if len(names) > MAX_NAMES:
        raise UserError(
            f"{where} has {len(names):,} different values, and the limit is {MAX_NAMES:,} "
            "classes. Name another label column, or group the values into classes."
        )
    if are_new and (new := sorted(set(names) - set(vouched))):
        raise UserError(
            f"{where} has a class that the model has not seen: {some(list(map(repr, new)))}. "
            f"{suggest(new[0], vouched)} Leave the cell blank if the label is unknown."
        )
    if params.recorded:
        _require_same_classes(names, vouched, where)
    return name_of


def respellings(name_of: dict[str, str]) -> list[str]:
    return [f"The label {a!r} is read as {b!r}" for a, b in name_of.items() if a != b]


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
                f"{where} holds both {a!r} and {b!r}. Say --class={quote(a)} if they are one "
                f"class, and add --class={quote(b)} if they are two (prepare.classes)."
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
