"""Annotated text in and out, one module for each format."""
