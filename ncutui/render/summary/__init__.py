"""Pages of many launches: the overview, the call tree and the timeline."""
