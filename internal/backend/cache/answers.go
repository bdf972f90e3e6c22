package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"pullgate/internal/llm"
)

const (
	// answersVersion is part of every key. Raise it when the JSON of an
	// llm.Response changes its meaning; older entries then age out.
	answersVersion  = 1
	maxAnswersBytes = 64 << 20
	maxAnswerAge    = 30 * 24 * time.Hour
	// diskBlock is the least that a file takes. It bounds their number too.
	diskBlock = 4096
)

// Answers is an [llm.Cache] on disk: one file an answer, named by a hash of the
// question. Runs share it without locks. Whatever goes wrong is only a miss.
type Answers struct {
	dir         string
	repo, model string
	log         *slog.Logger
	limit       int64

	mutex    sync.Mutex
	headroom int64 // how much may be written before the next look at the folder's size
	warned   sync.Once
}

// OpenAnswers returns what one model has said about one repository.
func OpenAnswers(repo, model string, log *slog.Logger) (*Answers, error) {
	dir, err := Dir()
	if err != nil {
		return nil, err
	}
	return &Answers{dir: filepath.Join(dir, "answers"), repo: repo, model: model, log: log, limit: maxAnswersBytes}, nil
}

// Get returns the answer that was put for exactly this request.
func (a *Answers) Get(request llm.Request) (llm.Response, bool) {
	path, err := a.path(request)
	if err != nil {
		return llm.Response{}, false
	}
	entry, err := os.ReadFile(path)
	sum, body, _ := bytes.Cut(entry, []byte("\n"))
	var response llm.Response
	if err != nil || string(sum) != digest(body) || json.Unmarshal(body, &response) != nil {
		return llm.Response{}, false
	}
	_ = os.Chtimes(path, time.Time{}, time.Now()) // at worst it is evicted sooner
	return response, true
}

// Put keeps an answer. A cache that cannot be written is mentioned once.
func (a *Answers) Put(request llm.Request, response llm.Response) {
	if err := a.put(request, response); err != nil {
		a.warned.Do(func() { a.log.Info("The model's answers cannot be cached: " + err.Error()) })
	}
}

func (a *Answers) put(request llm.Request, response llm.Response) error {
	path, err := a.path(request)
	if err != nil {
		return err
	}
	body, err := json.Marshal(response)
	if err != nil {
		return err
	}
	entry := append([]byte(digest(body)+"\n"), body...)
	if err := writePrivately(path, entry); err != nil {
		return err
	}
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.headroom -= max(int64(len(entry)), diskBlock); a.headroom < 0 {
		a.headroom = a.limit - a.evict()
	}
	return nil
}

func (a *Answers) path(request llm.Request) (string, error) {
	key, err := json.Marshal([]any{answersVersion, a.repo, a.model, request})
	return filepath.Join(a.dir, digest(key)), err
}

// evict keeps the most recently used files that fit, and returns their size.
// Another run may be doing the same, so a file that has gone is no error.
func (a *Answers) evict() (kept int64) {
	entries, _ := os.ReadDir(a.dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		if file, err := entry.Info(); err == nil {
			files = append(files, file)
		}
	}
	slices.SortFunc(files, func(x, y fs.FileInfo) int { return y.ModTime().Compare(x.ModTime()) })
	for _, file := range files {
		size := max(file.Size(), diskBlock)
		if kept+size > a.limit || time.Since(file.ModTime()) > maxAnswerAge {
			_ = os.Remove(filepath.Join(a.dir, file.Name()))
			continue
		}
		kept += size
	}
	return kept
}

func digest(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}
