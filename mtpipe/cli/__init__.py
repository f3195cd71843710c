"""One module per command: parse, call the library, print. Heavy imports go in command bodies."""
