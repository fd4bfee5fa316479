-- Questions that operators ask. All only read; change the queue through `agentix queue`.
--   sqlite3 -readonly "$(git rev-parse --git-common-dir)/agentix/store.db" < queries.sql

-- What is waiting, and since when?
SELECT kind, priority, count(*) AS jobs, datetime(min(created_at), 'unixepoch') AS oldest
FROM job WHERE state = 'pending' OR state = 'retry'
GROUP BY kind, priority ORDER BY priority DESC;

-- Who holds what?
SELECT lease.token, owner, kind, count(*) AS jobs, datetime(expires_at, 'unixepoch') AS expires
FROM lease JOIN job ON job.token = lease.token AND state = 'running'
GROUP BY lease.token;

-- Why are jobs dead?
SELECT kind, error, count(*) AS jobs, min(job.id) AS example
FROM job JOIN attempt ON job_id = job.id AND number = attempts
WHERE state = 'dead'
GROUP BY kind, error ORDER BY jobs DESC;

-- Which workers lose their leases?
SELECT worker, count(DISTINCT token) AS leases, count(*) AS jobs
FROM attempt WHERE error LIKE 'the worker%'
GROUP BY worker ORDER BY leases DESC;

-- How long do jobs wait before a worker takes them?
SELECT kind, round(avg(started_at - created_at), 3) AS mean, round(max(started_at - created_at), 3) AS longest
FROM job WHERE state = 'done'
GROUP BY kind;

-- How much was done in each of the last hours?
SELECT datetime(at / 3600 * 3600, 'unixepoch') AS hour, sum(completed) AS completed, sum(failed) AS failed
FROM queue_tick GROUP BY hour ORDER BY hour DESC;
