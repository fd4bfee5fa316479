"""The tools. Every function that a module here marks with `reader` or `writer` is served.

What only a person may do is never a tool: validation, approval and control of the queue.
"""
