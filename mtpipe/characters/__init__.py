"""Translating letter by letter: text as characters, and monotone links between them."""
