"""The folder that a recorded pytest run gets on its path. It holds the plugin and nothing else."""
