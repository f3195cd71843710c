"""N-gram language models: estimating, compiling and querying them."""
