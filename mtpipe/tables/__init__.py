"""Phrase and reordering tables as a search sees them, and the ways to store them."""
