"""The files that users bring: read for a corpus, or filled with translations."""
