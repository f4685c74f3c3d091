"""Small real reports. The programs behind them are in programs/."""
