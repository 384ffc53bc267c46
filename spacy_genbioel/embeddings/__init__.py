"""Static word vectors, texts as sums of them, and an index of a vocabulary's names by those."""
