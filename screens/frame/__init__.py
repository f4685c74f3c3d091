"""What every screen has: the bars around its panes, and the keys that work everywhere."""
