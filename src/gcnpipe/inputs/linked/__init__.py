"""Several tables as one graph: their files, a guess at how they link, and the graph itself."""
