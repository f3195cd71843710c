"""Word classes and other tags: inducing them, and attaching them to text as a factor."""
