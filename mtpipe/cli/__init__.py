"""One module per command: parse, call the library, print. Heavy imports go in command bodies."""

from mtpipe.interrupts import stop_on_signals

stop_on_signals()  # here, so that it holds while a command's modules are imported
