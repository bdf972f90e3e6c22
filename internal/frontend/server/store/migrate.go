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

// Migrations run in the order of their file names, and the nth is version n. Never edit a released one.
//
//go:embed migrations/*.sql
var migrations embed.FS

func (db *DB) migrate(ctx context.Context) error {
	if !db.postgres {
		return db.migrateLocked(ctx)
	}
	// Replicas start together, and River's migrations need transactions of their own.
	return db.Write(ctx, func(tx *sql.Tx) error {
		if err := db.lock(ctx, tx, "migrations"); err != nil {
			return err
		}
		return db.migrateLocked(ctx)
	})
}

// migrateLocked migrates River's tables first, because our migrations may refer to them.
func (db *DB) migrateLocked(ctx context.Context) error {
	migrator, err := rivermigrate.New(db.Driver(), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	if _, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return err
	}
	return db.Write(ctx, func(tx *sql.Tx) error { return migrateTables(ctx, tx) })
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
