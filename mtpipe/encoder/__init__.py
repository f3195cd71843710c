"""Pretrained multilingual encoders, whose vectors help the word and sentence aligners."""
