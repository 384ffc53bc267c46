"""Measures of linking and of tagging."""
