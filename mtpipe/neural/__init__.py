"""Neural translation and language models: the optional extra, and the only importer of torch."""
