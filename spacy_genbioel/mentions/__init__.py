"""From text to mentions: abbreviations, composites and context."""
