"""Write this folder's made-up accounts and transfers. Frauds mostly pay each other."""

from pathlib import Path

import numpy as np
import pandas as pd

KNOWN, NEW = 600, 8
WORDS = [  # of honest accounts, and of frauds
    ["rent", "salary", "groceries", "savings", "travel", "school", "gift", "online", "urgent"],
    ["urgent", "prize", "crypto", "voucher", "refund", "online", "gift", "travel", "rent"],
]


def main() -> None:
    rng, size, folder = np.random.default_rng(0), KNOWN + NEW, Path(__file__).parent
    fraud = rng.random(size) < 0.25
    ids = np.array([f"{number:04}" for number in range(1, size + 1)])
    age = rng.exponential(np.where(fraud, 600, 1100)).astype("timedelta64[D]")
    accounts = pd.DataFrame(
        {
            "account": ids,
            "opened": np.datetime64("2026-01-01") - age,
            "balance": rng.lognormal(7 - 0.5 * fraud, 1.2).round(2),
            "channel": np.where(rng.random(size) < 0.4 + 0.2 * fraud, "app", "branch"),
            "memo": [" ".join(rng.choice(WORDS[int(f ^ (rng.random() < 0.3))], 4)) for f in fraud],
            "is_fraud": np.where(rng.random(size) < 0.1, "", np.where(fraud, "yes", "no")),
        }
    )
    ends = rng.integers(size, size=(3200, 2))
    sides = fraud[ends].sum(1)
    ends = ends[rng.random(len(ends)) < np.array([0.5, 0.12, 1])[sides]]
    transfers, old = pd.DataFrame(ids[ends], columns=["from", "to"]), ends.max(1) < KNOWN
    for name, table in {
        "accounts": accounts[:KNOWN],
        "transfers": transfers[old],
        "new_accounts": accounts[KNOWN:].drop(columns="is_fraud"),
        "new_transfers": transfers[~old],
    }.items():
        table.to_csv(folder / f"{name}.csv", index=False, lineterminator="\n")


if __name__ == "__main__":
    main()
