"""From raw text to scored spans: tokens, the lexicon of names, proposals, their features and their scores."""
