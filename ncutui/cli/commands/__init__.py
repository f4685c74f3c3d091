"""The subcommands. To add one, write a module here with a `command`, and name it in `COMMANDS` in ../main.py."""
