"""Named data sets: where they live and how they are verified."""
