"""Recognising runs of tests, and reading their output. One module per runner."""
