"""Feature weights that maximise BLEU on a dev set."""
