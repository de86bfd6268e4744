"""The field's approaches to scoring, side by side. Notebook 10."""
