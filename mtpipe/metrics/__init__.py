"""Translation quality scores."""
