"""Phrase-based beam search over a log-linear model (Koehn, Och and Marcu 2003)."""
