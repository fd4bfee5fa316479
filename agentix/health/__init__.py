"""Whether agentix works here, and mending it: `status`, `doctor` and `update`."""
