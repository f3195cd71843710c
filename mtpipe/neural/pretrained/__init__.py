"""Translating with a pretrained model, and adapting it to a corpus."""
