"""Pairing documents, and aligning their sentences."""
