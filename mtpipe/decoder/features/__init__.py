"""The features of the log-linear model, a file each."""
