"""Lattices as input (Dyer et al. 2008), and forced decoding, which sees text as a one-path lattice.

A span runs from one node to another, and a hypothesis covers the stretches between nodes as it
would cover words. So stacks, features and n-best lists are those of the phrase search.
"""
