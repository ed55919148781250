"""Where a project keeps things, relative to its root."""

from pathlib import Path

PARAMS = Path("params.yaml")
PIPELINE = Path("dvc.yaml")
LOCK = Path("dvc.lock")

DATA = Path("data")

# In DVC's cache.
SOFTWARE = Path("data/software.json")
RAW = Path("data/raw")
DOWNLOAD = RAW / "dataset"
PREPARED = Path("data/prepared")
NORMALIZED = Path("data/normalized")
CONTEXT = Path("data/context")
SPLIT = Path("data/split")
MODEL = Path("data/model.safetensors")
BLEND = Path("data/blend")
SCORES = Path("data/scores")
TRAINED_SETS = PREPARED / "trained_sets"  # the sets of just the nodes that training sees
LATER = PREPARED / "later"  # under a split by time, all that came after the validation period
LATER_SCORES = Path("data/later_scores")
CALIBRATION = Path("data/calibration.json")
EMBEDDING_MAP = Path("data/embedding_map.npz")
PREDICTIONS = Path("data/predictions.csv")
QUEUE = Path("data/queue.csv")
EMBEDDINGS = Path("data/embeddings.parquet")
CARDS = Path("data/cards.json")  # the predictions that the report lists
LISTS = Path("data/lists")  # its other lists
REPORT = Path("data/report.html")

# Written by commands.
NEW_PREDICTIONS = Path("data/new_predictions.csv")
NEW_QUEUE = Path("data/new_queue.csv")
LAST_UPDATE = Path("data/last_update")  # what `predict` last scored, for `explain`
EXPLANATION = Path("data/explanation.png")

# Working state that lets an interrupted command go on.
CHECKPOINTS = Path("data/checkpoints")
STUDIES = Path("data/studies")

# Checksums that need not be taken again. Git ignores the folder.
DIGESTS = Path(".dvc/tmp/gcnpipe-digests.json")

# In git: small, and free of the user's IDs and features.
METRICS = Path("metrics")
DATA_SUMMARY = METRICS / "data.json"
TRAIN_METRICS = METRICS / "train.json"
TEST_METRICS = METRICS / "test.json"
FOLD_METRICS = METRICS / "folds.json"
BASELINE_METRICS = METRICS / "baselines.json"
RECORDS = METRICS / "compare.json"
PLOTS = METRICS / "plots"
CURVES = PLOTS / "curves.csv"
