"""Word vectors, and what can be asked of any vectors: neighbours, analogies and a picture."""
