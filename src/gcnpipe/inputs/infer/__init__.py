"""Guesses at what a table's rows and columns are for."""
