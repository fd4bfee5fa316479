"""Jobs, leases, backoff and the Huey storage over them. Nothing here knows what a job means."""
