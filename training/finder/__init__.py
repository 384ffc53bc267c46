"""The recipe of the default model's finder."""
