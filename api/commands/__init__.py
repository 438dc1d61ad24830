"""One module a command. Each defines `command`, named after its file."""
