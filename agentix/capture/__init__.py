"""From an event to a stored activity with its job: snapshot, spool and ingest."""
