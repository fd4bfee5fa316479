"""Past conversations, from what each host wrote to disk. One module per host."""
