"""Mentions in, links out: the model, the cascades that are built from it, and the decision."""
