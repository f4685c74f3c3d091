"""Pages of one launch: its facts, findings and metrics."""
