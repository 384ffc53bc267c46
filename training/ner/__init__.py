"""The recipe for the shipped disease and chemical NER."""
