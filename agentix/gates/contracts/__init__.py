"""Contracts: the tests that kept passing while the code that they depend on changed."""
