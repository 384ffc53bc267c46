"""What knows nothing of linking: errors, files, arrays and hardware."""
