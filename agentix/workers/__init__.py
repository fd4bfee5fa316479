"""The service: Huey's consumer with its tasks, upkeep and the file watcher."""
