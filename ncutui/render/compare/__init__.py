"""Pages and records of what changed from a baseline."""
