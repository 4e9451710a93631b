"""The interactive shell, and the terminal input and output that commands share with it."""
