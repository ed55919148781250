"""Categories and free text."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from typing import Literal, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp
lazy from sklearn.feature_extraction.text import TfidfVectorizer

from gcnpipe.data.arrays import Array
from gcnpipe.data.matrices import Matrix
from gcnpipe.data.normalize import scale_rows
from gcnpipe.features.columns.column import Column, Encoder

MOST_TERMS = 10_000  # a column's commonest words or values; each costs a row of weights
TEXT_SAMPLE = 100_000  # rows enough to find the commonest words

# A character of a script that is written without spaces, with the marks that belong to it.
_SCRIPTS = ["Han", "Hiragana", "Katakana", "Thai", "Lao", "Khmer", "Myanmar", "Tibetan"]
UNSPACED = "[ー" + "".join(rf"\p{{{script}}}" for script in _SCRIPTS) + r"]\pM*"


class Category(Encoder, frozen=True):
    """One feature for each value. A blank or unseen value switches none of them on."""

    values: list[str]

    @classmethod
    def fit(cls, column: Column) -> Self:
        return cls(commonest(column.text))

    def transform(self, column: Column) -> Matrix:
        rows = len(column.cells)
        return indicators(column.text, np.arange(rows), rows, self.values)

    def names(self, column: str) -> list[str]:
        return [f"{column} = {value}" for value in self.values]


class Text(Encoder, frozen=True):
    """TF-IDF over the words that occur in two rows or more."""

    words: list[str]
    idf: list[float]
    tokens: Literal["any_script", "spaced"] = "spaced"  # a saved model keeps what it learnt with

    @classmethod
    def fit(cls, column: Column) -> Self:
        sample = column.text[:: 1 + len(column.text) // TEXT_SAMPLE]
        vectorizer = TfidfVectorizer(
            min_df=2, max_features=MOST_TERMS, analyzer=_terms, dtype=np.float32
        )
        try:
            vectorizer.fit(_segment(sample))
        except ValueError:  # no word occurs twice
            return cls([], [], "any_script")
        return cls(
            vectorizer.get_feature_names_out().tolist(), vectorizer.idf_.tolist(), "any_script"
        )

    def transform(self, column: Column) -> Matrix:
        """(1 + log count) · idf, in rows of length one. scikit-learn is slow to load."""
        if self.tokens == "spaced":
            cells = column.text.fill_null("").to_pylist()
            rows: Iterable[Iterable[str]] = (re.findall(r"\w\w+", cell.lower()) for cell in cells)
        else:
            rows = map(_terms, _segment(column.text))
        places = {word: place for place, word in enumerate(self.words)}
        found = [[places[term] for term in terms if term in places] for terms in rows]
        columns, starts = np.fromiter(chain(*found), np.int32), np.cumsum([0, *map(len, found)])
        shape = len(found), len(places)
        counts = sp.csr_array((np.ones(len(columns), np.float32), columns, starts), shape)
        counts.sum_duplicates()
        counts.data = (1 + np.log(counts.data)) * np.array(self.idf, np.float32)[counts.indices]
        return scale_rows(counts, "unit")

    def names(self, column: str) -> list[str]:
        return [f"{column}: {word}" for word in self.words]


def respell(text: pa.Array) -> pa.Array:
    """One spelling for one value: `New  York` is `new york`, and `007` and `7.0` are `7`."""
    text = pc.replace_substring_regex(pc.utf8_lower(text), r"[\s\pZ]+", " ")
    return pc.replace_substring_regex(text, r"^0*(\d+?)(\.0+)?$", r"\1")


def commonest(text: pa.Array, most: int = MOST_TERMS) -> list[str]:
    """The commonest values, each as it was first typed, in an order that ignores the rows'."""
    text = text.drop_null()
    spelt = respell(text)
    counts = pa.Table.from_struct_array(spelt.value_counts())
    kept = counts.sort_by([("counts", "descending"), ("values", "ascending")])[:most]
    return text.take(pc.index_in(kept["values"].sort(), spelt)).to_pylist()


def indicators(text: pa.Array, owners: Array, rows: int, values: list[str]) -> Matrix:
    """A 0/1 matrix [rows, values] that marks each piece of `text` in its owner's row."""
    found = (
        pc.index_in(respell(text), respell(pa.array(values, text.type))).fill_null(-1).to_numpy()
    )
    places = owners[found >= 0], found[found >= 0]
    marks = sp.csr_array((np.ones(len(places[0]), bool), places), (rows, len(values)))
    return marks.astype(np.float32)


def _segment(text: pa.Array) -> list[str]:
    """Each cell with spaces between its words, and a bar after each unspaced character."""
    text = pc.utf8_lower(text.fill_null(""))
    for pattern, replacement in [
        (r"[^\pL\pM\pN_]+", " "),  # \pM: the vowel signs of Hindi are part of their word
        (f"((?:{UNSPACED})+)", r" \1 "),
        (f"({UNSPACED})", r"\1|"),
    ]:
        text = pc.replace_substring_regex(text, pattern, replacement)
    return text.to_pylist()


def _terms(segmented: str) -> Iterator[str]:
    """Words of two letters or more. Where no spaces part them, characters and pairs stand in."""
    for word in segmented.split():
        if "|" in word:
            characters = word.split("|")[:-1]
            yield from characters
            yield from map("".join, pairwise(characters))
        elif len(word) > 1:
            yield word
