"""N-gram language models: estimation, KenLM's probing format and queries."""
