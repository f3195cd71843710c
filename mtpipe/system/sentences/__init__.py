"""One raw sentence: read as an engine takes it, and written from what the engine gives."""
