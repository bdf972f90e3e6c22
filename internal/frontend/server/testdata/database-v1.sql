-- A SQLite database as the first release left it, with one verdict and one task. Never change it.
BEGIN TRANSACTION;
CREATE TABLE migrations (version INTEGER PRIMARY KEY);
INSERT INTO "migrations" VALUES(1);
CREATE TABLE pulls (
    repo       TEXT NOT NULL,
    number     BIGINT NOT NULL,
    head       TEXT NOT NULL,
    base       TEXT NOT NULL,
    updated_at BIGINT NOT NULL,
    read_at    BIGINT NOT NULL,
    unsettled  BOOLEAN NOT NULL,
    reviewable BOOLEAN NOT NULL,
    reviewed   TEXT NOT NULL DEFAULT '',
    checks     TEXT NOT NULL DEFAULT '',
    entry      TEXT NOT NULL,
    result     TEXT NOT NULL,
    PRIMARY KEY (repo, number)
);
INSERT INTO "pulls" VALUES('acme/shop',1,'202025a5f6d4402a885c580a6b5781703f776b65','main',1798192685000,1798196288653,0,0,'','','{"Repo":"acme/shop","Number":1,"Title":"Add a discount to the cart","URL":"https://github.com/acme/shop/pull/1","Verdict":"MERGE","OnlyAdvice":false,"Who":["maintainer"],"Reason":"Nothing stands in the way.","Holding":null,"Error":"","Unpublished":"","UpdatedAt":"2026-12-25T10:58:08.653940068Z"}','{"schema":1,"repo":"acme/shop","number":1,"title":"Add a discount to the cart","url":"https://github.com/acme/shop/pull/1","head":"202025a5f6d4402a885c580a6b5781703f776b65","verdict":"MERGE","reason":"Nothing stands in the way.","signals":[{"id":"draft","status":"PASS","summary":"Not a draft","pending":false,"items":[]},{"id":"mergeable","status":"PASS","summary":"Mergeable, with no conflicts","pending":false,"items":[]},{"id":"ci","status":"PASS","summary":"CI: 1/1 check passing","pending":false,"items":[]},{"id":"reviews","status":"PASS","summary":"Reviews: approved by @bob","pending":false,"items":[]},{"id":"threads","status":"PASS","summary":"Threads: none unresolved","pending":false,"items":[]},{"id":"security","status":"SKIP","summary":"Security: no scanners","pending":false,"items":[]},{"id":"behind","status":"PASS","summary":"Branch: up to date with main","pending":false,"items":[]},{"id":"size","status":"PASS","summary":"Size: 4 lines in 1 file","pending":false,"items":[]},{"id":"age","status":"PASS","summary":"Age: updated 1h ago","pending":false,"items":[]}],"next":[{"who":"maintainer","text":"Merge it","command":"gh pr merge 1 -R acme/shop --merge --match-head-commit 202025a5f6d4402a885c580a6b5781703f776b65"}]}');
CREATE TABLE repos (
    repo         TEXT PRIMARY KEY,
    spelling     TEXT NOT NULL,
    installation BIGINT NOT NULL,
    swept_at     BIGINT NOT NULL DEFAULT 0
);
INSERT INTO "repos" VALUES('acme/shop','acme/shop',11,1798196288122);
CREATE TABLE river_job (
    id integer PRIMARY KEY AUTOINCREMENT,
    args blob NOT NULL DEFAULT (jsonb('{}')),
    attempt integer NOT NULL DEFAULT 0,
    attempted_at timestamp,
    attempted_by blob, -- json
    created_at timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP,
    errors blob, -- json
    finalized_at timestamp,
    kind text NOT NULL,
    max_attempts integer NOT NULL DEFAULT 25,
    metadata blob NOT NULL DEFAULT (jsonb('{}')),
    priority integer NOT NULL DEFAULT 1,
    queue text NOT NULL DEFAULT 'default',
    state text NOT NULL DEFAULT 'available',
    scheduled_at timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP,
    tags blob NOT NULL DEFAULT (jsonb('[]')),
    unique_key blob,
    unique_states integer,
    CONSTRAINT finalized_or_finalized_at_null CHECK (
        (finalized_at IS NULL AND state NOT IN ('cancelled', 'completed', 'discarded')) OR
        (finalized_at IS NOT NULL AND state IN ('cancelled', 'completed', 'discarded'))
    ),
    CONSTRAINT priority_in_range CHECK (priority >= 1 AND priority <= 4),
    CONSTRAINT queue_length CHECK (length(queue) > 0 AND length(queue) < 128),
    CONSTRAINT kind_length CHECK (length(kind) > 0 AND length(kind) < 128),
    CONSTRAINT state_valid CHECK (state IN ('available', 'cancelled', 'completed', 'discarded', 'pending', 'retryable', 'running', 'scheduled'))
);
INSERT INTO "river_job" VALUES(19,X'CC1D477461736BC8166A756467652061636D652F73686F702039205C225C22',0,NULL,NULL,'2026-12-25 10:58:18.759',NULL,NULL,'task',1,X'CC26C71272697665723A756E697175655F6E6F6E6365C71031626462373665633765393662303435',2,'verdicts','available','2026-12-25 10:58:50.759',X'0B',NULL,NULL);
CREATE TABLE river_leader (
    elected_at timestamp NOT NULL,
    expires_at timestamp NOT NULL,
    leader_id text NOT NULL,
    name text PRIMARY KEY NOT NULL DEFAULT 'default' CHECK (name = 'default'),
    CONSTRAINT name_length CHECK (length(name) > 0 AND length(name) < 128),
    CONSTRAINT leader_id_length CHECK (length(leader_id) > 0 AND length(leader_id) < 128)
);
CREATE TABLE river_migration (
    line text NOT NULL,
    version integer NOT NULL,
    created_at timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP,
    CONSTRAINT line_length CHECK (length(line) > 0 AND length(line) < 128),
    CONSTRAINT version_gte_1 CHECK (version >= 1),
    PRIMARY KEY (line, version)
);
INSERT INTO "river_migration" VALUES('main',1,'2026-12-25 10:58:05');
INSERT INTO "river_migration" VALUES('main',2,'2026-12-25 10:58:05');
INSERT INTO "river_migration" VALUES('main',3,'2026-12-25 10:58:05');
INSERT INTO "river_migration" VALUES('main',4,'2026-12-25 10:58:05');
INSERT INTO "river_migration" VALUES('main',5,'2026-12-25 10:58:05');
INSERT INTO "river_migration" VALUES('main',6,'2026-12-25 10:58:05');
INSERT INTO "river_migration" VALUES('main',7,'2026-12-25 10:58:05');
INSERT INTO "river_migration" VALUES('main',8,'2026-12-25 10:58:05');
CREATE TABLE river_notification (
    id integer PRIMARY KEY AUTOINCREMENT,
    created_at timestamp NOT NULL DEFAULT (datetime('now', 'subsec')),
    payload text NOT NULL,
    topic text NOT NULL,
    CONSTRAINT topic_length CHECK (length(topic) > 0 AND length(topic) < 128)
);
CREATE TABLE river_queue (
    name text PRIMARY KEY NOT NULL,
    created_at timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP,
    metadata blob NOT NULL DEFAULT (jsonb('{}')),
    paused_at timestamp,
    updated_at timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP
);
INSERT INTO "river_queue" VALUES('sweeps','2026-12-25 10:58:05.738',X'0C',NULL,'2026-12-25 10:58:05.738');
INSERT INTO "river_queue" VALUES('verdicts','2026-12-25 10:58:05.789',X'0C',NULL,'2026-12-25 10:58:05.789');
INSERT INTO "river_queue" VALUES('reviews','2026-12-25 10:58:05.796',X'0C',NULL,'2026-12-25 10:58:05.796');
CREATE TABLE spending (
    id       TEXT PRIMARY KEY,
    account  TEXT NOT NULL,
    spent_at BIGINT NOT NULL,
    amount   DOUBLE PRECISION NOT NULL
);
INSERT INTO "spending" VALUES('43WSVU57ANAWFXWDOE5VV6Z7KD','rereads 11',1798196288568,13.0);
CREATE TABLE tasks (
    name        TEXT PRIMARY KEY,
    lane        TEXT NOT NULL,
    spec        TEXT NOT NULL,
    version     TEXT NOT NULL,
    priority    INTEGER NOT NULL,
    wanted      BIGINT NOT NULL DEFAULT 1,
    failures    INTEGER NOT NULL DEFAULT 0,
    carrier     BIGINT NOT NULL DEFAULT 0,
    due_at      BIGINT NOT NULL DEFAULT 0,
    lease_until BIGINT NOT NULL DEFAULT 0
);
INSERT INTO "tasks" VALUES('judge acme/shop 9 ""','verdicts','{"kind":"judge","installation":11,"repo":"acme/shop","number":9}','',2,1,3,19,1798196330759,0);
CREATE INDEX pulls_by_head ON pulls (repo, head);
CREATE INDEX spending_by_account ON spending (account, spent_at);
CREATE INDEX river_notification_created_at_idx ON river_notification (created_at);
CREATE INDEX river_notification_topic_id_idx ON river_notification (topic, id);
CREATE INDEX river_job_kind ON river_job (kind);
CREATE INDEX river_job_state_and_finalized_at_index ON river_job (state, finalized_at) WHERE finalized_at IS NOT NULL;
CREATE INDEX river_job_prioritized_fetching_index ON river_job (state, queue, priority, scheduled_at, id);
CREATE UNIQUE INDEX river_job_unique_idx ON river_job (unique_key)
    WHERE unique_key IS NOT NULL
        AND unique_states IS NOT NULL
        AND CASE state
            WHEN 'available' THEN unique_states & (1 << 0)
            WHEN 'cancelled' THEN unique_states & (1 << 1)
            WHEN 'completed' THEN unique_states & (1 << 2)
            WHEN 'discarded' THEN unique_states & (1 << 3)
            WHEN 'pending'   THEN unique_states & (1 << 4)
            WHEN 'retryable' THEN unique_states & (1 << 5)
            WHEN 'running'   THEN unique_states & (1 << 6)
            WHEN 'scheduled' THEN unique_states & (1 << 7)
            ELSE 0
        END >= 1;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('river_job',19);
INSERT INTO "sqlite_sequence" VALUES('river_notification',7);
COMMIT;
