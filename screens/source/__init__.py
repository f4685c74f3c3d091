"""The third screen: source and SASS."""
