"""Tools for those who work on the lab. They are not installed: run them with `scripts/maintain/run NAME`."""
