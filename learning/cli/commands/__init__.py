"""One module for each command, named after it, that defines `command`: parse, call, print."""
