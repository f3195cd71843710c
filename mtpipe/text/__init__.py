"""Text filters. None imports Numba, so that they start quickly."""
