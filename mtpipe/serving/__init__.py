"""A web server for systems, which speaks LibreTranslate's API."""
