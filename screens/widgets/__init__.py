"""The widgets that screens are built from. All draw only their visible rows."""
