"""A hook's one function: capture the event, then ask the layers below for an answer."""
