"""Measurements of accuracy and speed. Run them from the repository's root, on an idle machine."""
