"""Sentence embeddings from a pretrained text model."""
