"""Creating a pipeline project and writing settings into it."""
