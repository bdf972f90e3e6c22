package gitea

import (
	"cmp"
	"sync"
)

// A memo remembers the answers that were read without an error. Callers that
// ask for one key at the same time share one read. The zero memo is empty.
type memo[K comparable, V any] struct {
	mutex sync.Mutex
	reads map[K]func() (V, error)
}

func (m *memo[K, V]) get(key K, read func() (V, error)) (V, error) {
	m.mutex.Lock()
	once, started := m.reads[key]
	if !started {
		if m.reads == nil {
			m.reads = map[K]func() (V, error){}
		}
		once = sync.OnceValues(read)
		m.reads[key] = once
	}
	m.mutex.Unlock()

	value, err := once()
	if err != nil && !started {
		m.mutex.Lock()
		defer m.mutex.Unlock()
		delete(m.reads, key)
	}
	return value, err
}

// together runs functions at the same time, and returns the first one's error that is not nil.
func together(functions ...func() error) error {
	_, err := each(functions, func(run func() error) (struct{}, error) { return struct{}{}, run() })
	return err
}

// each calls a function for all items at the same time, and returns the results
// in the items' order, with the first error. The client bounds the requests.
func each[Item, Result any](items []Item, call func(Item) (Result, error)) ([]Result, error) {
	results, errs := make([]Result, len(items)), make([]error, len(items))
	var group sync.WaitGroup
	for i, item := range items {
		group.Go(func() { results[i], errs[i] = call(item) })
	}
	group.Wait()
	return results, cmp.Or(errs...)
}

// into adapts a read for [together]: it stores the value and returns the error.
func into[T any](value *T, read func() (T, error)) func() error {
	return func() (err error) {
		*value, err = read()
		return err
	}
}
