"""The gates that read a change and run nothing. One module per gate."""
