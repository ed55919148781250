"""Write this folder's made-up bank. Frauds share devices, pay each other and buy vouchers.

The newest accounts have no label yet. The files named new_* are of the day after all others.
"""

from pathlib import Path

import numpy as np
import pandas as pd

KNOWN, NEW, UNLABELLED, MERCHANTS = 1500, 8, 200, 60
TODAY = np.datetime64("2026-01-01")
WORDS = [  # of honest accounts, and of frauds
    ["rent", "salary", "groceries", "savings", "travel", "school", "gift", "online", "urgent"],
    ["urgent", "prize", "crypto", "voucher", "refund", "online", "gift", "travel", "rent"],
]
TRADES = ["groceries", "fuel", "clothes", "travel", "vouchers", "gaming"]


def main() -> None:
    rng, size = np.random.default_rng(0), KNOWN + NEW
    number = np.arange(size)
    ids, fraud = np.array([f"{n + 1:04}" for n in number]), rng.random(size) < 0.12
    age = np.r_[np.sort(rng.integers(1, 730, KNOWN))[::-1], np.zeros(NEW, int)]
    opened = TODAY - age.astype("timedelta64[D]")

    def soon_after(*owners: np.ndarray) -> np.ndarray:
        start = np.max([opened[each] for each in owners], 0)
        return np.minimum(start + rng.exponential(25, len(start)).astype("timedelta64[D]"), TODAY)

    accounts = pd.DataFrame(
        {
            "account": ids,
            "opened": opened,
            "balance": rng.lognormal(7 - 0.4 * fraud, 1.2).round(2),
            "channel": np.where(rng.random(size) < 0.4 + 0.2 * fraud, "app", "branch"),
            "memo": [" ".join(rng.choice(WORDS[int(f ^ (rng.random() < 0.35))], 4)) for f in fraud],
            "is_fraud": np.where(number >= KNOWN - UNLABELLED, "", np.where(fraud, "yes", "no")),
        }
    )
    merchants = pd.DataFrame(
        {
            "merchant": [f"m{n + 1:02}" for n in range(MERCHANTS)],
            "trade": np.resize(TRADES, MERCHANTS),
            "rating": rng.uniform(2, 5, MERCHANTS).round(1),
        }
    )
    payer = number.repeat(rng.poisson(3, size))
    risky = rng.random(len(payer)) < np.where(fraud[payer], 0.5, 0.2)
    trade = np.where(risky, rng.integers(4, 6, len(payer)), rng.integers(4, size=len(payer)))
    payments = pd.DataFrame(
        {
            "account": ids[payer],
            "merchant": merchants["merchant"].to_numpy()[
                6 * rng.integers(10, size=len(payer)) + trade
            ],
            "amount": rng.lognormal(3.5 + 0.4 * fraud[payer], 1).round(2),
            "paid": soon_after(payer),
        }
    )
    sender = rng.integers(size, size=6000)
    ends = np.c_[sender, np.maximum(sender - rng.integers(1, 200, len(sender)), 0)]
    ends = ends[rng.random(len(ends)) < np.array([0.35, 0.2, 1])[fraud[ends].sum(1)]]
    transfers = pd.DataFrame(
        {"from": ids[ends[:, 0]], "to": ids[ends[:, 1]], "sent": soon_after(*ends.T)}
    )
    shared = np.where(
        fraud & (rng.random(size) < 0.6), rng.integers(25, size=size), rng.integers(1200, size=size)
    )
    devices = pd.DataFrame({"account": ids, "device": [f"d{n + 1:04}" for n in shared]})

    tables = {
        "merchants": merchants,
        "accounts": accounts[:KNOWN],
        "new_accounts": accounts[KNOWN:].drop(columns="is_fraud"),
        "account_devices": devices[:KNOWN],
        "new_devices": devices[KNOWN:],
        "new_verdicts": pd.DataFrame({"account": ids, "is_fraud": np.where(fraud, "yes", "no")})[
            KNOWN - UNLABELLED :
        ][:20],
    }
    for name, table, day in ("payments", payments, "paid"), ("transfers", transfers, "sent"):
        table = table.sort_values(day, kind="stable")
        tables |= {name: table[table[day] < TODAY], f"new_{name}": table[table[day] == TODAY]}
    for name, table in tables.items():
        table.to_csv(Path(__file__).with_name(f"{name}.csv"), index=False, lineterminator="\n")


if __name__ == "__main__":
    main()
