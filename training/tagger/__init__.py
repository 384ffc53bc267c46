"""The recipe for the Spanish health tagger."""
