"""A Moses-style machine translation suite."""

__version__ = "0.1.0"
