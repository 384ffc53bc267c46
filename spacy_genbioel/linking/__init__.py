"""Mentions in, ranked candidates out."""
