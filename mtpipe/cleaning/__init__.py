"""The filters that learn from the corpus that they clean."""
