package server

import (
	"container/list"
	"errors"
	"io"
	"sync"
)

const (
	// maxBody is the most that GitHub sends.
	maxBody = 25 << 20
	// maxUnverified limits the memory of all the bodies that are still arriving.
	maxUnverified = 2*maxBody + 8<<20
	chunkSize     = 16 << 10
)

var (
	errTooLarge = errors.New("the body is over 25 MB")
	errEvicted  = errors.New("the body arrived too slowly while the server was busy")
)

type chunk [chunkSize]byte

// A bodyPool holds request bodies until their signatures are known. Anyone can send
// one and then stall. So when the pool is full, the request that began first is cut
// off to make room. A real delivery arrives in moments, and is never the oldest for long.
type bodyPool struct {
	chunks sync.Pool

	mutex sync.Mutex
	used  int
	// arriving holds each unfinished *body, oldest first.
	arriving list.List
}

// A body is what has arrived of one request.
type body struct {
	chunks [][]byte
	// interrupt makes its pending read fail.
	interrupt func()
	// counted is its share of the pool, and evicted says that it has lost it. The pool's mutex guards both.
	counted int
	evicted bool
}

// read reads a whole body, and passes it to use in chunks that are valid only during the call.
func (p *bodyPool) read(from io.Reader, interrupt func(), use func(chunks [][]byte)) error {
	b := &body{interrupt: interrupt}
	p.mutex.Lock()
	place := p.arriving.PushBack(b)
	p.mutex.Unlock()
	err := p.fill(b, from)
	p.mutex.Lock()
	p.arriving.Remove(place)
	if p.used -= b.counted; b.evicted {
		err = errEvicted
	}
	p.mutex.Unlock()

	if err == nil {
		use(b.chunks)
	}
	for _, used := range b.chunks {
		p.chunks.Put((*chunk)(used[:chunkSize]))
	}
	return err
}

func (p *bodyPool) fill(b *body, from io.Reader) (err error) {
	for size := 0; err == nil; {
		if !p.makeRoom(b) {
			return errEvicted
		}
		next, reused := p.chunks.Get().(*chunk)
		if !reused {
			next = new(chunk)
		}
		var filled, n int
		for ; filled < chunkSize && err == nil; filled += n {
			n, err = from.Read(next[filled:])
		}
		b.chunks = append(b.chunks, next[:filled])
		if size += filled; size > maxBody {
			return errTooLarge
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// makeRoom counts one more chunk for a body. It returns false if that body has itself been evicted.
func (p *bodyPool) makeRoom(b *body) bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for !b.evicted && p.used+chunkSize > maxUnverified {
		oldest, _ := p.arriving.Remove(p.arriving.Front()).(*body)
		p.used, oldest.counted, oldest.evicted = p.used-oldest.counted, 0, true
		oldest.interrupt()
	}
	if !b.evicted {
		p.used, b.counted = p.used+chunkSize, b.counted+chunkSize
	}
	return !b.evicted
}
