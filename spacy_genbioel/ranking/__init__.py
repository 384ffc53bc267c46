"""From candidates to probabilities: features, the pre-ranker, the re-ranker and the classifier."""
