package job

import (
	"context"

	"pullgate/internal/plan"
)

// Create writes a new file under the checkout's root, or outside a checkout under
// the current folder. Where there is one already, it fails with fs.ErrExist.
func (r *Runner) Create(ctx context.Context, file plan.File) error { return r.writeFile(ctx, file) }
