"""One encoder for each kind of column, and how a column's kind is told."""
