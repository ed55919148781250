"""Write this folder's made-up people. They know those in their club, and friends of friends."""

from pathlib import Path

import numpy as np
import pandas as pd

KNOWN, NEW, CLUBS = 400, 4, 25


def main() -> None:
    rng, size = np.random.default_rng(0), KNOWN + NEW
    clubs, names = (
        rng.integers(CLUBS, size=size),
        np.array([f"p{n:03}" for n in range(1, size + 1)]),
    )
    knows = np.zeros((size, size), bool)
    for _ in range(4):
        shared = knows.astype(float) @ knows
        odds = 0.0005 + 0.05 * (clubs[:, None] == clubs) + 0.03 * shared
        knows |= np.triu(rng.random((size, size)) < odds, 1)
        knows |= knows.T
    ages = (25 + clubs + rng.normal(0, 4, size)).round().astype(int)
    people = pd.DataFrame({"person": names, "age": ages, "town": [f"town {c % 5}" for c in clubs]})
    pairs = np.argwhere(np.triu(knows))
    links = pd.DataFrame(names[pairs], columns=["person", "friend"])
    is_new = (pairs >= KNOWN).any(1)
    tables = {
        "people": people[:KNOWN],
        "knows": links[~is_new],
        "new_people": people[KNOWN:],
        "new_knows": links[is_new][::2],
        "pairs": pd.DataFrame({"person": names[0], "friend": names[1:21]}),
    }
    for name, table in tables.items():
        table.to_csv(Path(__file__).with_name(f"{name}.csv"), index=False, lineterminator="\n")


if __name__ == "__main__":
    main()
