"""Jobs that write one row, under each queue's own consumer: `-m ... stock|ours FOLDER WORKERS`."""

import sys

from agentix.queue.job import Kind

ROW = Kind("row", batch=512)
TABLE = "CREATE TABLE IF NOT EXISTS row (id INTEGER PRIMARY KEY, number INTEGER, at REAL)"
INSERT = "INSERT INTO row (number, at) VALUES (?, ?)"


def stock(folder):
    """Its process opens these files with the standard library's SQLite alone."""
    import functools
    import sqlite3
    import time

    from huey import SqliteHuey

    huey = SqliteHuey(filename=f"{folder}/huey.db", fsync=True, results=False, timeout=60)

    @functools.cache
    def connection():
        opened = sqlite3.connect(f"{folder}/rows.db", isolation_level=None, timeout=60)
        opened.execute("PRAGMA synchronous = FULL")
        return opened

    @huey.task()
    def write(number):
        connection().execute(INSERT, (number, time.time()))

    return huey, write


def declare(huey):
    import time

    from agentix.workers import tasks

    def write(_workspace, number):
        def effect(store):
            store.run(INSERT, number, time.time())

        return effect

    tasks.declare(huey)
    huey.handle(ROW, write)


if __name__ == "__main__":
    which, folder, workers, jobs = sys.argv[1:]
    if which == "stock":
        huey, write = stock(folder)
        for number in range(int(jobs)):
            write(number)
        huey.create_consumer(workers=int(workers), worker_type="process", periodic=False).run()
    else:
        from agentix import project
        from agentix.queue.producer import enqueue_many
        from agentix.workers import service
        from agentix.workspace import Workspace

        workspace = Workspace(project.find(folder))
        with workspace.store.transaction():
            enqueue_many(workspace.store, ROW, ((number,) for number in range(int(jobs))))
        service.run(workspace, workers=int(workers), declare=declare)
