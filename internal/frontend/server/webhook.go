package server

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"pullgate/internal/frontend/event"
	"pullgate/internal/frontend/server/queue"
)

const (
	// maxBody is the most that GitHub sends.
	maxBody = 25 << 20
	// Anyone can send a body, and it is held until its signature is known. So
	// only a few that are over the usual size are read at a time.
	usualBody   = 512 << 10
	largeBodies = 2
	// patience is how long GitHub waits for an answer.
	patience = 10 * time.Second
)

type webhook struct {
	*server
	largeSlots chan struct{}
}

func newWebhook(s *server) *webhook {
	return &webhook{server: s, largeSlots: make(chan struct{}, largeBodies)}
}

func (h *webhook) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	started := time.Now()
	ctx, cancel := context.WithTimeout(request.Context(), patience)
	defer cancel()
	status, message := h.receive(ctx, request)
	h.metrics.delivered(status, time.Since(started))
	log := h.Log.DebugContext
	if status >= http.StatusBadRequest {
		log = h.Log.WarnContext
	}
	log(ctx, "delivery", "id", fmt.Sprintf("%.40s", request.Header.Get("X-GitHub-Delivery")), "status", status, "answer", message)
	http.Error(w, message, status) // It writes plain text, whatever the status.
}

func (h *webhook) receive(ctx context.Context, request *http.Request) (status int, message string) {
	body, release, err := h.read(ctx, request)
	defer release()
	switch {
	case errors.Is(err, errTooLarge):
		return http.StatusRequestEntityTooLarge, err.Error()
	case errors.Is(err, errBusy):
		return http.StatusServiceUnavailable, err.Error()
	case err != nil:
		return http.StatusBadRequest, "the body was cut short"
	case !signed(body, h.WebhookSecret, request.Header.Get("X-Hub-Signature-256")):
		return http.StatusUnauthorized, "the signature does not match: the webhook's secret must be PULLGATE_WEBHOOK_SECRET"
	case bytes.HasPrefix(body, []byte("payload=")):
		return http.StatusBadRequest, "the webhook's content type must be application/json"
	}
	happened, err := event.Parse(request.Header.Get("X-GitHub-Event"), body)
	if err != nil {
		return http.StatusBadRequest, err.Error()
	}
	if happened.Kind == event.Installation {
		h.App.Forget(happened.Installation)
	}
	tasks, ignored := h.tasksFor(happened)
	if len(tasks) == 0 {
		return http.StatusOK, "ignored: " + ignored
	}
	if err := h.queue.Enqueue(ctx, tasks...); err != nil {
		h.Log.ErrorContext(ctx, "cannot store a delivery", "error", err)
		return http.StatusServiceUnavailable, "the delivery could not be stored"
	}
	return http.StatusAccepted, "queued"
}

var (
	errTooLarge = errors.New("the body is over 25 MB")
	errBusy     = errors.New("too many large deliveries at once")
)

// read returns the body, and a function to call when it is no longer needed.
func (h *webhook) read(ctx context.Context, request *http.Request) (body []byte, release func(), err error) {
	release = func() {}
	if request.ContentLength > maxBody {
		// A client that is still sending would see a broken connection, and not the answer.
		_, _ = io.CopyN(io.Discard, request.Body, 2*maxBody)
		return nil, release, errTooLarge
	}
	buffer := bytes.NewBuffer(make([]byte, 0, min(max(request.ContentLength, 0), usualBody/8)+bytes.MinRead))
	if size, err := buffer.ReadFrom(io.LimitReader(request.Body, usualBody)); err != nil || size < usualBody {
		return buffer.Bytes(), release, err
	}
	select {
	case h.largeSlots <- struct{}{}:
		release = func() { <-h.largeSlots }
	case <-ctx.Done():
		return nil, release, errBusy
	}
	buffer.Grow(max(int(request.ContentLength)-usualBody, 0) + bytes.MinRead)
	if _, err = buffer.ReadFrom(io.LimitReader(request.Body, maxBody-usualBody+1)); buffer.Len() > maxBody {
		err = errTooLarge
	}
	return buffer.Bytes(), release, err
}

// signed compares in constant time.
func signed(body []byte, secret, signature string) bool {
	digits, named := strings.CutPrefix(signature, "sha256=")
	claimed, err := hex.DecodeString(digits)
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(body)
	return named && err == nil && hmac.Equal(claimed, mac.Sum(nil))
}

// tasksFor returns the work that an event calls for, or why there is none.
func (s *server) tasksFor(happened event.Event) (tasks []queue.Task, ignored string) {
	at := place{Repo: happened.Repo.String()}
	if s.App.Registered() {
		at.Installation = happened.Installation
	}
	settle := settleBeats * s.beat
	switch {
	case happened.Kind == "":
		return nil, happened.Ignored
	case happened.Own:
		return nil, "it reports pullgate's own result"
	case s.App.Registered() && at.Installation == 0:
		return nil, "it was not sent to the App"
	case happened.Kind == event.Installation && s.App.Registered():
		return []queue.Task{spec{Kind: discover}.after(settle)}, ""
	case happened.Queue:
		return []queue.Task{spec{Kind: passQueued, place: at, Ref: happened.Commit}.after(0)}, ""
	case happened.Commit != "":
		tasks = append(tasks, spec{Kind: findPulls, place: at, Ref: happened.Commit}.after(settle))
	case happened.BaseBranch != "":
		tasks = append(tasks, spec{Kind: baseMoved, place: at, Ref: happened.BaseBranch}.after(settle))
	}
	for _, number := range happened.Pulls {
		if command := happened.Command; command.Job == "review" {
			tasks = append(tasks, spec{Kind: askReview, place: at, Number: number, Ref: command.By.String()}.after(0))
		}
		tasks = append(tasks, spec{Kind: judge, place: at, Number: number}.after(settle))
	}
	return tasks, "it concerns no pull request"
}
