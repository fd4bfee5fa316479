"""Jobs that write one row to PostgreSQL, under each queue's own workers.

`-m ... huey|procrastinate|ours fill|work COUNT`, with the database in AGENTIX_BENCH_URL. A handler
of the peers keeps one connection, and commits its row in one statement.
"""

import asyncio
import functools
import logging
import multiprocessing
import os
import sys
import time

import psycopg

from agentix.queue.job import Kind

ROW = Kind("row", batch=512, concurrent=True)
TABLE = "CREATE TABLE public.written (id bigserial PRIMARY KEY, number bigint, at float8)"
INSERT = "INSERT INTO public.written (number, at) VALUES (%s, %s)"
URL = os.environ.get("AGENTIX_BENCH_URL")


@functools.cache
def connection():
    return psycopg.connect(URL, autocommit=True)


def huey(step, count):
    from huey import PostgresHuey

    queue = PostgresHuey(dsn=URL, results=False)

    @queue.task()
    def write(number):
        connection().execute(INSERT, (number, time.time()))

    if step == "fill":
        for number in range(count):
            write(number)
    else:
        queue.storage.close()
        queue.create_consumer(workers=count, worker_type="process", periodic=False).run()


def procrastinate(step, count):
    from procrastinate import App, PsycopgConnector

    logging.getLogger("procrastinate").setLevel(logging.ERROR)
    app = App(connector=PsycopgConnector(conninfo=URL))

    @app.task(name="write")
    async def write(number):  # Its quickest sort of task: a plain function goes to a thread.
        connection().execute(INSERT, (number, time.time()))

    async def fill():
        async with app.open_async():
            if not await app.check_connection_async():
                await app.schema_manager.apply_schema_async()
            await write.batch_defer_async(*({"number": number} for number in range(count)))

    if step == "fill":
        asyncio.run(fill())
        return
    for _ in range(count):
        multiprocessing.get_context("fork").Process(target=app.run_worker).start()


def ours(step, count):
    from agentix import project
    from agentix.queue.producer import enqueue_many
    from agentix.workers import service, tasks
    from agentix.workspace import Workspace

    insert = INSERT.replace("%s", "?")

    def write(_workspace, number):
        def effect(store):
            store.run(insert, number, time.time())

        return effect

    def declare(queue):
        tasks.declare(queue)
        queue.handle(ROW, write)

    workspace = Workspace(project.find(os.environ["AGENTIX_BENCH_CLONE"]))
    if step == "fill":
        with workspace.store.transaction():
            enqueue_many(workspace.store, ROW, ((number,) for number in range(count)))
    else:
        service.run(workspace, workers=count, declare=declare)


if __name__ == "__main__":
    which, step, count = sys.argv[1:]
    {"huey": huey, "procrastinate": procrastinate, "ours": ours}[which](step, int(count))
