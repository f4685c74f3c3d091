"""The explorer: a Textual app over the ncutui library."""
