package diff

// After makes the change to a file's text. It reports false if the text is not
// the one that the hunks start from.
func (f File) After(before string) (string, bool) {
	var reverse File
	for _, hunk := range f.Hunks {
		lines := make([]Line, len(hunk.Lines))
		for i, line := range hunk.Lines {
			lines[i] = Line{Op: line.Op.opposite(), Text: line.Text, Old: line.New, New: line.Old}
		}
		reverse.Hunks = append(reverse.Hunks, Hunk{OldStart: hunk.NewStart, NewStart: hunk.OldStart, Lines: lines})
	}
	return reverse.Before(before)
}

func (o Op) opposite() Op { return [...]Op{Context: Context, Add: Remove, Remove: Add}[o] }
