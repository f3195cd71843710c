"""Translation memories: exact matches, close ones, and their repair."""
