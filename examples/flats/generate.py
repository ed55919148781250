"""Write this folder's made-up flats. Neighbours have similar rents and amenities."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

SIZE, NEIGHBOURS = 600, 5
AMENITIES = np.array(["balcony", "garden", "lift", "parking"])


def main() -> None:
    rng, folder = np.random.default_rng(0), Path(__file__).parent
    places = rng.normal(size=(SIZE, 2))
    central = 1.25 - np.linalg.norm(places, axis=1)
    area = rng.lognormal(4.1, 0.2, SIZE).round()
    floor = rng.poisson(2 * np.exp(central))
    rent = area * rng.lognormal(2.6 + 0.4 * central, 0.08)
    leaning = np.c_[(area - 60) / 8, -3 * central - 1, floor - 3, -2 * central]
    present = rng.normal(leaning) > 0

    ids, unknown = np.array([f"F{number:03}" for number in range(SIZE)]), rng.random(SIZE) < 0.1
    flats = {
        "flat": ids,
        "area": area.astype(int),
        "floor": floor,
        "noise": rng.normal(55 + 5 * central, 6).round(1),
        "rent": np.where(unknown, "", rent.astype(int).astype(str)),
        "amenities": np.where(unknown, "", ["|".join(AMENITIES[row]) or "[]" for row in present]),
    }
    nearest = KDTree(places).query(places, NEIGHBOURS + 1)[1][:, 1:]
    pairs = {"from": ids.repeat(NEIGHBOURS), "to": ids[nearest.ravel()]}
    for name, table in {"flats": flats, "neighbours": pairs}.items():
        pd.DataFrame(table).to_csv(folder / f"{name}.csv", index=False, lineterminator="\n")


if __name__ == "__main__":
    main()
