"""The second screen: one launch's findings, sections and metrics."""
