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
	"time"

	"pullgate/internal/dispatch"
	"pullgate/internal/forge"
	"pullgate/internal/forge/forges"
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
	provider   forge.Provider
	largeSlots chan struct{}
}

func newWebhook(s *server) *webhook {
	return &webhook{server: s, provider: forges.For(s.App.Host()), largeSlots: make(chan struct{}, largeBodies)}
}

func (h *webhook) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	started := time.Now()
	ctx, cancel := context.WithTimeout(request.Context(), patience)
	defer cancel()
	delivery := h.provider.Delivery(request.Header)
	status, message := h.receive(ctx, request, delivery)
	h.metrics.delivered(status, time.Since(started))
	log := h.Log.DebugContext
	if status >= http.StatusBadRequest {
		log = h.Log.WarnContext
	}
	log(ctx, "delivery", "id", fmt.Sprintf("%.40s", delivery.ID), "status", status, "answer", message)
	http.Error(w, message, status) // It writes plain text, whatever the status.
}

func (h *webhook) receive(ctx context.Context, request *http.Request, delivery forge.Delivery) (status int, message string) {
	body, release, err := h.read(ctx, request)
	defer release()
	switch {
	case errors.Is(err, errTooLarge):
		return http.StatusRequestEntityTooLarge, err.Error()
	case errors.Is(err, errBusy):
		return http.StatusServiceUnavailable, err.Error()
	case err != nil:
		return http.StatusBadRequest, "the body was cut short"
	case !signed(body, h.WebhookSecret, delivery.Signature):
		return http.StatusUnauthorized, "the signature does not match: the webhook's secret must be PULLGATE_WEBHOOK_SECRET"
	case bytes.HasPrefix(body, []byte("payload=")):
		return http.StatusBadRequest, "the webhook's content type must be application/json"
	}
	happened, err := h.provider.ParseEvent(delivery.Event, body)
	if err != nil {
		return http.StatusBadRequest, err.Error()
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
	claimed, err := hex.DecodeString(signature)
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(body)
	return err == nil && hmac.Equal(claimed, mac.Sum(nil))
}

// tasksFor returns the tasks for the work that an event calls for, or why there are none.
func (s *server) tasksFor(event forge.Event) (tasks []queue.Task, ignored string) {
	at := place{Repo: event.Repo.String()}
	if s.App.Registered() {
		at.Installation = event.Installation
	}
	work, settle := dispatch.For(event), settleBeats*s.beat
	switch {
	case work.Ignored != "":
		return nil, work.Ignored
	case s.App.Registered() && at.Installation == 0:
		return nil, "it was not sent to the App"
	case work.Discover && s.App.Registered():
		s.App.Forget(at.Installation)
		tasks = append(tasks, spec{Kind: discover}.after(settle))
	case work.QueueCommit != "":
		tasks = append(tasks, spec{Kind: passQueued, place: at, Ref: work.QueueCommit}.after(0))
	case work.Commit != "":
		tasks = append(tasks, spec{Kind: findPulls, place: at, Ref: work.Commit}.after(settle))
	case work.Base != "":
		tasks = append(tasks, spec{Kind: baseMoved, place: at, Ref: work.Base}.after(settle))
	}
	for _, number := range work.Pulls {
		if work.Command.Job == dispatch.Review {
			tasks = append(tasks, spec{Kind: askReview, place: at, Number: number, Ref: work.Command.By.String()}.after(0))
		}
		tasks = append(tasks, spec{Kind: judge, place: at, Number: number}.after(settle))
	}
	return tasks, "it concerns no pull request"
}
