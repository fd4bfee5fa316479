"""The gates of a front end: static ones on a change, and one that drives a browser."""
