"""Buczak et al.: predicting ratings from word embeddings. Notebooks 1 to 5 and 8."""
