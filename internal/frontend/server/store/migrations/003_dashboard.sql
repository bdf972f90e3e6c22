-- The base that a review was made against. Earlier reviews are taken to be of the stored base.
ALTER TABLE pulls ADD COLUMN reviewed_base TEXT NOT NULL DEFAULT '';
UPDATE pulls SET reviewed_base = base WHERE reviewed <> '';

-- When the server last learned of a change. If that is after read_at, the verdict is out of date.
ALTER TABLE pulls ADD COLUMN changed_at BIGINT NOT NULL DEFAULT 0;

-- Which passes stand on its head, as JSON. The next sweeps read every pull request again to learn that.
ALTER TABLE pulls ADD COLUMN published TEXT NOT NULL DEFAULT '{}';
UPDATE pulls SET unsettled = TRUE;

-- Each verdict moves this later. A pull request with too many must wait.
ALTER TABLE pulls ADD COLUMN busy_until BIGINT NOT NULL DEFAULT 0;

-- The head and base at which work on the pull request crashed the server twice.
ALTER TABLE pulls ADD COLUMN crashed_head TEXT NOT NULL DEFAULT '';
ALTER TABLE pulls ADD COLUMN crashed_base TEXT NOT NULL DEFAULT '';

-- Browsers that are signed in to the dashboard. The id is a digest of the cookie.
CREATE TABLE sessions (
    id         TEXT PRIMARY KEY,
    expires_at BIGINT NOT NULL
);

-- Why the dashboard's list is incomplete or out of date.
CREATE TABLE notices (
    subject    TEXT PRIMARY KEY,
    message    TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);

-- One row, which /readyz rewrites to see whether there is room on the disk.
CREATE TABLE write_probe (
    id     INTEGER PRIMARY KEY,
    filler TEXT NOT NULL
);
