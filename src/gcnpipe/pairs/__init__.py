"""Predicting links: describing pairs of nodes, shortlisting them and ranking them."""
