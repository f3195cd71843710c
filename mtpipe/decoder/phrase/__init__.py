"""The phrase-based search: stacks of hypotheses that grow from left to right."""
