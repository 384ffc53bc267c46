"""All that is spaCy: factories, components, extensions and scorers."""
