"""Recipes for the shipped assets and for the papers' tables. Run them from the repository's root."""
