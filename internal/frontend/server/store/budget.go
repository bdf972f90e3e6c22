package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"time"
)

// ErrBudgetSpent means that too little is left in a budget.
var ErrBudgetSpent = errors.New("the budget is spent")

// A Budget limits what all replicas together spend after a given time.
type Budget struct {
	Account string
	Since   time.Time
	Limit   float64
}

// A Reservation is an amount set aside from a budget. All of it counts as spent
// until it is settled, so a crash cannot cause overspending.
type Reservation struct {
	Amount float64
	id     string
}

// Reserve sets aside as much as is left, up to most. If less than least is left, it returns [ErrBudgetSpent].
func (db *DB) Reserve(ctx context.Context, budget Budget, least, most float64) (Reservation, error) {
	reservation, account := Reservation{id: rand.Text()}, repoKey(budget.Account)
	err := db.WriteDurably(ctx, func(tx *sql.Tx) error {
		if err := db.lock(ctx, tx, account); err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, `DELETE FROM spending WHERE account = $1 AND spent_at < $2`, account, budget.Since.UnixMilli()); err != nil {
			return err
		}
		var spent float64
		if err := tx.QueryRowContext(ctx, `SELECT COALESCE(SUM(amount), 0) FROM spending WHERE account = $1`, account).Scan(&spent); err != nil {
			return err
		}
		if reservation.Amount = min(most, budget.Limit-spent); reservation.Amount < least {
			return ErrBudgetSpent
		}
		_, err := tx.ExecContext(ctx, `INSERT INTO spending (id, account, spent_at, amount) VALUES ($1, $2, $3, $4)`,
			reservation.id, account, time.Now().UnixMilli(), reservation.Amount)
		return err
	})
	return reservation, err
}

// Remaining returns what could be reserved now.
func (db *DB) Remaining(ctx context.Context, budget Budget) (float64, error) {
	var spent float64
	err := db.reader.QueryRowContext(ctx, `SELECT COALESCE(SUM(amount), 0) FROM spending WHERE account = $1 AND spent_at >= $2`,
		repoKey(budget.Account), budget.Since.UnixMilli()).Scan(&spent)
	return budget.Limit - spent, err
}

// Settle replaces a reservation by what was really spent, even if the context has ended.
func (db *DB) Settle(ctx context.Context, reservation Reservation, spent float64) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	if spent == 0 {
		return db.Exec(ctx, `DELETE FROM spending WHERE id = $1`, reservation.id)
	}
	return db.Exec(ctx, `UPDATE spending SET amount = $2 WHERE id = $1`, reservation.id, spent)
}
