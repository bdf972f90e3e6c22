-- Both SQLite and PostgreSQL run this text. Times are Unix milliseconds, and
-- a repo is "owner/name" in lower case.

-- Work that is wanted and not yet done: see package queue.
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

CREATE TABLE repos (
    repo         TEXT PRIMARY KEY,
    spelling     TEXT NOT NULL,
    installation BIGINT NOT NULL,
    swept_at     BIGINT NOT NULL DEFAULT 0
);

-- Open pull requests, as they were last read.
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
CREATE INDEX pulls_by_head ON pulls (repo, head);

-- What has been drawn from each budget.
CREATE TABLE spending (
    id       TEXT PRIMARY KEY,
    account  TEXT NOT NULL,
    spent_at BIGINT NOT NULL,
    amount   DOUBLE PRECISION NOT NULL
);
CREATE INDEX spending_by_account ON spending (account, spent_at);
