"""The BART model that generates names: its input format, its weights, and the search over a trie."""
