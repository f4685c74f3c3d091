"""Model to text, for the commands and the explorer alike."""
