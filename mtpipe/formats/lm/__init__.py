"""Binary language models: KenLM's probing and trie formats, and our compact one.

Each module reads a file's layout, and has the same three kernels. `find_word` gives the id for the
hash of a spelling. `locate` goes from the node of an n-gram to the node and place of the n-gram
with one more word on its left, and `read` gives the entry there. A unigram's node is its id.
"""
