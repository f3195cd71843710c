"""Teaching a built system new sentence pairs. docs/learning.md gives the method."""
