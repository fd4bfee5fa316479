"""What was shown to agents."""
