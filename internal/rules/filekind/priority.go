package filekind

// Priority is greater for a file in which a mistake costs more. Reviews read in this order.
func Priority(file string) int {
	const docs, tests, other, source = 0, 1, 2, 3
	switch risk := RiskOf(file); {
	case IsTest(file):
		return tests
	case risk != Ordinary:
		return source + int(risk)
	case IsSource(file):
		return source
	case IsDoc(file):
		return docs
	}
	return other
}
