"""The installed hook: `python -I -S client.py HOST LIBRARY_FOLDER...`.

`-S` skips Python's search for packages, which is slow, so the command names their folders.
"""

import sys

if __name__ == "__main__":
    sys.path += sys.argv[2:]
    from agentix.hooks.process import main

    main(sys.argv[1])
