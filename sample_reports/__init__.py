"""Small real reports, recorded on an H200. The programs behind them are in programs/."""
