"""The Python API: a `Graph` built from frames or matrices, and estimators to fit on it."""
