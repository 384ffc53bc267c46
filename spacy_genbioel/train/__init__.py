"""Pre-training on a vocabulary and fine-tuning on annotated text."""
