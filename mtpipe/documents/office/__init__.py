"""Word and OpenDocument: ZIP archives whose XML parts are rewritten in their trees."""
