"""Write this folder's made-up molecules. One is toxic if a nitrogen is bonded to an oxygen."""

from pathlib import Path

import numpy as np
import pandas as pd

KNOWN, NEW = 300, 6


def main() -> None:
    rng, molecules, atoms, bonds = np.random.default_rng(0), [], [], []
    for number in range(1, KNOWN + NEW + 1):
        name, size = f"mol{number:03}", rng.integers(6, 16)
        elements = rng.choice([*"CNO"], size, p=[0.6, 0.2, 0.2])
        pairs = [(rng.integers(max(0, atom - 3), atom), atom) for atom in range(1, size)]
        toxic = any({elements[a], elements[b]} == {"N", "O"} for a, b in pairs)
        molecules.append((name, "yes" if toxic else "no"))
        atoms += [(name, atom + 1, element) for atom, element in enumerate(elements)]
        bonds += [(name, a + 1, b + 1) for a, b in pairs]
    for title, table in {
        "molecules": pd.DataFrame(molecules, columns=["molecule", "toxic"]),
        "atoms": pd.DataFrame(atoms, columns=["molecule", "atom", "element"]),
        "bonds": pd.DataFrame(bonds, columns=["molecule", "atom_1", "atom_2"]),
    }.items():
        is_new = table["molecule"] > f"mol{KNOWN:03}"
        new = table[is_new].drop(columns="toxic", errors="ignore")
        for prefix, rows in ("", table[~is_new]), ("new_", new):
            rows.to_csv(
                Path(__file__).with_name(f"{prefix}{title}.csv"), index=False, lineterminator="\n"
            )


if __name__ == "__main__":
    main()
