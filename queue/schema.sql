-- The queue's tables in a migrated SQLite store. Written by `make generate`.

CREATE TABLE "job" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "kind" TEXT NOT NULL,
    "payload" TEXT NOT NULL,
    "state" TEXT NOT NULL DEFAULT 'pending',
    "priority" INTEGER NOT NULL DEFAULT 0,
    "run_at" REAL NOT NULL,
    "key" TEXT,
    "machine" TEXT NOT NULL DEFAULT '',
    "again" INTEGER NOT NULL DEFAULT 0,
    "attempts" INTEGER NOT NULL DEFAULT 0,
    "forgiven" INTEGER NOT NULL DEFAULT 0,
    "manual_retries" INTEGER NOT NULL DEFAULT 0,
    "token" INTEGER,
    "worker" TEXT,
    "created_at" REAL NOT NULL,
    "started_at" REAL,
    "finished_at" REAL,
    "produced" TEXT
);

CREATE INDEX job_waiting ON job (kind, priority DESC, run_at, id) WHERE state = 'pending' OR state = 'retry';

CREATE INDEX job_retry ON job (kind) WHERE state = 'retry';

CREATE INDEX job_running ON job (token) WHERE state = 'running';

CREATE INDEX job_stopped ON job (state, kind) WHERE state = 'dead' OR state = 'cancelled';

CREATE UNIQUE INDEX job_key ON job (kind, key) WHERE key IS NOT NULL AND finished_at IS NULL;

CREATE TABLE "attempt" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "job_id" INTEGER NOT NULL,
    "number" INTEGER NOT NULL,
    "worker" TEXT NOT NULL,
    "token" INTEGER NOT NULL,
    "started_at" REAL NOT NULL,
    "finished_at" REAL NOT NULL,
    "error" TEXT NOT NULL,
    "traceback" TEXT NOT NULL DEFAULT ''
);

CREATE INDEX "attempt_job_id" ON "attempt" ("job_id");

CREATE TABLE "lease" (
    "token" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "purpose" TEXT NOT NULL,
    "owner" TEXT NOT NULL,
    "acquired_at" REAL NOT NULL,
    "expires_at" REAL NOT NULL
);

CREATE INDEX "lease_purpose_expires_at" ON "lease" ("purpose", "expires_at");

CREATE TABLE "queue_kind" (
    "kind" TEXT NOT NULL PRIMARY KEY,
    "paused" INTEGER NOT NULL DEFAULT 0,
    "completed" INTEGER NOT NULL DEFAULT 0,
    "failed" INTEGER NOT NULL DEFAULT 0,
    "pruned" INTEGER NOT NULL DEFAULT 0,
    "last_done_at" REAL
);

CREATE TABLE "queue_tick" (
    "at" INTEGER NOT NULL PRIMARY KEY,
    "completed" INTEGER NOT NULL,
    "failed" INTEGER NOT NULL
);
