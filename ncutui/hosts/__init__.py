"""Where a command runs and a file lies: on this machine, or over ssh."""
