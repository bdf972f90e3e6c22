-- The versions of the files outside a repository that its verdicts were made under.
-- A file is OWNER/REPO:PATH[@REF], or --policy for the server's own. The digest of one that does not exist is ''.
CREATE TABLE policy_files (
    repo   TEXT NOT NULL,
    file   TEXT NOT NULL,
    digest TEXT NOT NULL,
    PRIMARY KEY (repo, file, digest)
);
CREATE INDEX policy_files_by_file ON policy_files (file);
