"""The dashboard: the CLI's results as pages and as JSON, for a browser on this machine."""
