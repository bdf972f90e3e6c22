-- River's own row says when a job is due and whether it runs, and now also holds its heartbeat.
ALTER TABLE tasks DROP COLUMN due_at;
ALTER TABLE tasks DROP COLUMN lease_until;
ALTER TABLE tasks RENAME COLUMN carrier TO job_id;

-- The old jobs allowed one attempt, and we replaced those that failed. Now River tries them again.
UPDATE river_job SET state = 'available', attempt = 0, max_attempts = 25, finalized_at = NULL
WHERE id IN (SELECT job_id FROM tasks);
