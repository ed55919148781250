"""Which columns of a table hold keys, and of which set of nodes.

Where IDs count from 1, ages and amounts fit them as well as keys do. So values are enough only
when they could not fit by chance; otherwise the names must agree.
"""

from collections.abc import Mapping
from itertools import combinations
from shlex import quote

import pyarrow.compute as pc

from gcnpipe.core.errors import UserError, some
from gcnpipe.data.params import fold
from gcnpipe.inputs.infer.ends import are_paired_names, usual_ends
from gcnpipe.inputs.infer.id_spaces import RELATIVE, names_mean_one_kind
from gcnpipe.inputs.linked.keys import KeyFit, Keys, Values
from gcnpipe.inputs.linked.name_matching import (
    NameMatch,
    is_key_name,
    mentions,
    name_match,
    noun,
    words,
)
from gcnpipe.inputs.table import ROW_INDEX, Table

_MANY = 20  # a column with no more values than this is a category
_MEASURES = {"weight", "amount", "count", "rating", "score", "time", "timestamp", "date", "index"}


class LinkFinder:
    """For one table. A link's target is one of `sets`, or the name for a set with no table."""

    def __init__(self, name: str, table: Table, sets: Mapping[str, Keys], taken: set[str]) -> None:
        self.name, self.table, self.sets = name, table, sets
        free = (column for column in table.names if column not in {ROW_INDEX, *taken})
        self.values = {column: found for column in free if (found := Values.of(table, column))}
        self._fits: dict[str, dict[str, KeyFit]] = {}

    def of_nodes(self, stated: Mapping[str, str | None], own: str) -> dict[str, str]:
        """The links of a node table, whose rows belong to the set `own`."""
        links = {}
        for column in self.table.names:
            if column in stated:
                links[column] = stated[column] or self._evident(column) or self._new_set(column)
            elif column in self.values:
                target = self._evident(column, own) or self._relative(column, own)
                if target is None and self._is_shared_key(column):
                    target = self._end(column, {own: ""}, None)
                if target:
                    links[column] = target
        return links

    def of_edges(self, stated: Mapping[str, str | None]) -> dict[str, str]:
        """Two links or more. The first is where an edge starts."""
        found = {column: self._evident(column) for column in self.values if column not in stated}
        links = {column: target for column, target in {**found, **stated}.items() if target}
        ends = self.ends([*links, *(column for column in stated if column not in links)])
        for column in ends:
            if column not in links:
                partner = next(end for end in ends if end != column)
                named = {to: end for end, to in links.items() if self._name_match(end, to)}
                links[column] = self._evident(column) or self._end(column, named, partner)
        return {column: links[column] for column in ends}

    def shared_values(self) -> dict[str, str]:
        """Columns of names that put the rows into many small groups, as directors do films."""
        links = {}
        for column, values in self.values.items():
            sizes, rows = values.cells.value_counts().field("counts").to_numpy(), len(values.cells)
            wordy = pc.match_substring_regex(values.cells, r"[|;\[]|(\S+\s+){6}|^[^\pL]*$")
            small = len(sizes) ** 2 >= rows and sizes.max() <= max(rows / 4, 3)
            shared = sizes[sizes > 1].sum() >= rows / 4
            if small and shared and 10 * wordy.true_count < rows:
                links[column] = self._new_set(column)
        return links

    def fits(self, column: str) -> dict[str, KeyFit]:
        if column not in self._fits and column in self.values:
            self._fits[column] = {n: keys.fit(self.values[column]) for n, keys in self.sets.items()}
        return self._fits.get(column, {})

    def _name_match(self, column: str, target: str) -> NameMatch:
        return name_match(column, target, self.sets[target].column if target in self.sets else None)

    def _evident(self, column: str, own: str | None = None) -> str | None:
        """The set that the column is named for, or whose IDs it holds beyond chance."""
        fits, keyed = self.fits(column), is_key_name(column)
        named = {target: self._name_match(column, target) for target in fits}
        if own in named and not (keyed and len(noun(column)) > 1):  # such as parent_account_id
            named[own] = NameMatch.NOT
        found = [t for t, fit in fits.items() if fit.is_good and named[t] == NameMatch.WHOLLY]
        # Keys that should fit and do not are refused when they are read.
        found = found or [t for t in fits if keyed and named[t] == NameMatch.WHOLLY]
        found = found or [t for t, fit in fits.items() if fit.is_good and named[t]]
        found = found or [t for t, fit in fits.items() if fit.is_good and not fit.by_chance]
        if own in found and self._repeats_id(column, str(own)):
            return None
        return self._one_of(column, found) if found else None

    def _repeats_id(self, column: str, own: str) -> bool:
        ids = self.table.get(self.sets[own].column)
        return ids is not None and self.table.cells[column].equals(self.table.cells[ids])

    def _relative(self, column: str, own: str) -> str | None:
        """manager_id and reports_to hold the table's own IDs."""
        fit, said = self.fits(column).get(own), "".join(noun(column))
        keyed = is_key_name(column) or words(column)[-1:] in (["to"], ["by"])
        relative = RELATIVE.search(fold(column)) if keyed else RELATIVE.fullmatch(said)
        return own if fit and fit.is_good and relative else None

    def _is_shared_key(self, column: str) -> bool:
        values = self.values[column]
        repeats = len(values.distinct) < 0.95 * len(values.cells)
        return is_key_name(column) and len(values.distinct) > _MANY and repeats

    def ends(self, keys: list[str]) -> list[str]:
        """The key columns of an edge table, of which `keys` are known to be some."""
        free = [c for c in self.values if c not in keys and not set(words(c)) & _MEASURES]
        usual = usual_ends([*keys, *free])
        if len(keys) >= 2 and not set(usual) & set(keys):  # `source` may say web or app
            usual = []
        keys = list(dict.fromkeys([*usual, *keys]))
        if not self.table.has_header:
            keys += [column for column in free if column not in keys][: max(2 - len(keys), 0)]
        twins = [pair for pair in combinations([*keys, *free], 2) if are_paired_names(*pair)]
        twins = [pair for pair in twins if all(map(self._fits_any, pair))]
        if len(keys) < 2 and len(twins) == 1:
            keys = list(dict.fromkeys([*keys, *twins[0]]))
        keys += [column for column in free if column not in keys and self._is_shared_key(column)]
        free = [column for column in free if column not in keys]
        likely = (
            [c for c in free if is_key_name(c) and not self._counts_rows(c)],
            [c for c in free if mentions(self.name, c)],
            [c for c in free if not self._counts_rows(c)],
            [c for c in free if len(self.values[c].distinct) > _MANY and self._spans_a_set(c)],
            [c for c in free if len(self.values[c].distinct) > _MANY and self._holds_words(c)],
            [c for c in free if len(self.values[c].distinct) > _MANY and not self.sets],
            free,
        )
        keys += next((columns for columns in likely if len(keys) + len(columns) == 2), [])
        if len(keys) < 2:
            example = next(iter(free), "COLUMN")
            raise UserError(
                f"{self.table.name} needs two columns of keys, and it is not clear which of "
                f"{some(self.table.names)} they are. Name each with --link, as in --link "
                f"{self.name}.{example}={next(iter(self.sets), 'SET')}. If its rows are nodes, "
                "give it with --nodes."
            )
        return [*usual, *(c for c in self.table.names if c in keys and c not in usual)]

    def _fits_any(self, column: str) -> bool:
        return any(fit.share > 0.5 for fit in self.fits(column).values())

    def _spans_a_set(self, column: str) -> bool:
        return any(fit.is_good and fit.reach > 0.9 for fit in self.fits(column).values())

    def _holds_words(self, column: str) -> bool:
        return not len(self.values[column].numbers) and not self.values[column].all_differ

    def _counts_rows(self, column: str) -> bool:
        """Is it the edges' own ID?"""
        is_own = name_match(column, self.name) == NameMatch.WHOLLY or not noun(column)
        return self.values[column].all_differ and (is_own or column == self.table.names[0])

    def _end(self, column: str, named: Mapping[str, str], partner: str | None) -> str:
        """The set for a key that no set evidently owns. Other columns are `named` for some."""
        fits = self.fits(column)
        good = [target for target, fit in fits.items() if fit.is_good]
        if (by_place := self._named_by_place(column)) in good:
            return str(by_place)
        nameless = not self.table.has_header or not noun(column)
        alike = partner is not None and (
            bool(usual_ends([column, partner]))
            or (not nameless and names_mean_one_kind(column, partner))
        )
        if not good:  # some of the nodes may have no row
            least = 0.5 if nameless or alike else 1.0
            near = [t for t, f in fits.items() if f.share > (least if f.by_chance else 0.05)]
            if len(several := [t for t in near if not fits[t].by_chance]) > 1:
                raise UserError(
                    f"{self.table.where(column)} holds IDs of {' and of '.join(several)}. "
                    "Split the table into a file for each, or join those tables into one."
                )
            return max(near, key=lambda t: fits[t].share) if near else self._new_set(column)
        spanned = [target for target in good if fits[target].reach > 0.8]
        if by_place is not None and by_place not in self.sets and not spanned:
            return by_place
        if nameless or alike:
            clear = len(spanned) == 1 and len(self.values[column].cells) >= _MANY
            return self._one_of(column, spanned if clear else good)
        if others := [target for target in spanned if target not in named]:
            return self._one_of(column, others)
        is_own_kind = mentions(self.name, "".join(noun(column))) or partner is None
        if is_own_kind or (not spanned and (named or is_key_name(column))):
            return self._new_set(column)
        return self._one_of(column, [*good, self._new_set(column)])

    def _named_by_place(self, column: str) -> str | None:
        """The second column of paper_author holds authors, if it has no name to say otherwise."""
        said, place = words(self.name), self.table.names.index(column)
        said = [word for word in said if word != "to" and not word.isdecimal()]
        if (self.table.has_header and noun(column)) or len(said) != 2 or place > 1:
            return None
        targets = [next((t for t in self.sets if mentions(word, t)), word) for word in said]
        return targets[place] if set(targets) & set(self.sets) else None

    def _new_set(self, column: str) -> str:
        said = "_".join(noun(column)) if self.table.has_header else ""
        name = said or self._named_by_place(column)
        return name if name and name not in self.sets else f"{self.name}_{column}"

    def _one_of(self, column: str, targets: list[str]) -> str:
        if len(targets) == 1:
            return targets[0]
        if (by_place := self._named_by_place(column)) in targets:
            return str(by_place)
        options = [f"--link {self.name}.{quote(column)}={target}" for target in targets]
        kinds = [t if t in self.sets else "another kind of node" for t in targets]
        raise UserError(
            f"{self.table.where(column)} could hold the IDs of {' or of '.join(kinds)}. "
            f"Say which, with {' or '.join(options)}."
        )
