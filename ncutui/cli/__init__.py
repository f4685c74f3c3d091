"""The command line. Modules here import anything heavy only inside their commands, so that --help is instant."""

from .main import main

__all__ = ["main"]
