"""Phrase and reordering tables from word-aligned text."""
