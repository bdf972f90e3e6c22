package store

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"
	"log/slog"

	"github.com/riverqueue/river/rivermigrate"
)

// A migration's place in the order of names is its version. A released one never changes.
//
//go:embed migrations/*.sql
var migrations embed.FS

func (s *DB) migrate(ctx context.Context) error {
	if !s.postgres {
		return s.migrateAlone(ctx)
	}
	// Replicas start together, and River's migrations need transactions of their own.
	return s.Write(ctx, func(tx *sql.Tx) error {
		if err := s.lock(ctx, tx, "migrations"); err != nil {
			return err
		}
		return s.migrateAlone(ctx)
	})
}

func (s *DB) migrateAlone(ctx context.Context) error {
	if err := s.Write(ctx, func(tx *sql.Tx) error { return migrateTables(ctx, tx) }); err != nil {
		return err
	}
	migrator, err := rivermigrate.New(s.Driver(), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	return err
}

func migrateTables(ctx context.Context, tx *sql.Tx) error {
	files, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, `CREATE TABLE IF NOT EXISTS migrations (version INTEGER PRIMARY KEY)`); err != nil {
		return err
	}
	var version int
	if err := tx.QueryRowContext(ctx, `SELECT COALESCE(MAX(version), 0) FROM migrations`).Scan(&version); err != nil {
		return err
	}
	if version > len(files) {
		return fmt.Errorf("it is at version %d, and this pullgate knows only %d: run a newer one", version, len(files))
	}
	for _, file := range files[version:] {
		text, err := migrations.ReadFile(file)
		if err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, string(text)); err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		version++
		if _, err := tx.ExecContext(ctx, `INSERT INTO migrations (version) VALUES ($1)`, version); err != nil {
			return err
		}
	}
	return nil
}
