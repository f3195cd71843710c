"""XLIFF 1.2 and 2: the status of its segments, and their inline codes."""
