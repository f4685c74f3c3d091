"""Pages of one launch's source and SASS."""
