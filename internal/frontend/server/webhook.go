package server

import (
	"bytes"
	"cmp"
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

// answerTime is how long GitHub waits for an answer.
const answerTime = 10 * time.Second

type webhook struct {
	*server
	provider forge.Provider
	bodies   bodyPool
}

func newWebhook(s *server) *webhook { return &webhook{server: s, provider: forges.For(s.App.Host())} }

func (h *webhook) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	started := time.Now()
	ctx, cancel := context.WithTimeout(request.Context(), answerTime)
	defer cancel()
	delivery := h.provider.Delivery(request.Header)
	status, message := h.receive(ctx, w, request, delivery)
	h.metrics.delivered(status, time.Since(started))
	log := h.Log.DebugContext
	if status >= http.StatusBadRequest {
		log = h.Log.WarnContext
	}
	log(ctx, "delivery", "id", fmt.Sprintf("%.40s", delivery.ID), "status", status, "answer", message)
	http.Error(w, message, status) // It writes plain text, whatever the status.
}

func (h *webhook) receive(ctx context.Context, w http.ResponseWriter, request *http.Request, delivery forge.Delivery) (status int, message string) {
	body, err := h.readSigned(w, request, delivery.Signature)
	switch {
	case errors.Is(err, errTooLarge):
		return http.StatusRequestEntityTooLarge, err.Error()
	case errors.Is(err, errEvicted):
		return http.StatusServiceUnavailable, err.Error()
	case errors.Is(err, errUnsigned):
		return http.StatusUnauthorized, err.Error()
	case err != nil:
		return http.StatusBadRequest, "the body was cut short"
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

var errUnsigned = errors.New("the signature does not match: the webhook's secret must be PULLGATE_WEBHOOK_SECRET")

// readSigned returns the body if it has the signature.
func (h *webhook) readSigned(w http.ResponseWriter, request *http.Request, signature string) (body []byte, err error) {
	if request.ContentLength > maxBody {
		// A client that is still sending would see a broken connection, and not the answer.
		_, _ = io.CopyN(io.Discard, request.Body, 2*maxBody)
		return nil, errTooLarge
	}
	interrupt := func() { _ = http.NewResponseController(w).SetReadDeadline(time.Now()) } // Otherwise the read times out later.
	signatureErr := errUnsigned
	err = h.bodies.read(request.Body, interrupt, func(chunks [][]byte) {
		mac := hmac.New(sha256.New, []byte(h.WebhookSecret))
		for _, chunk := range chunks {
			mac.Write(chunk)
		}
		if claimed, err := hex.DecodeString(signature); err == nil && hmac.Equal(claimed, mac.Sum(nil)) {
			body, signatureErr = bytes.Join(chunks, nil), nil
		}
	})
	return body, cmp.Or(err, signatureErr)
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
		if work.Request != nil {
			tasks = append(tasks, spec{Kind: answerComment, place: at, Number: number, Ref: fmt.Sprint(work.Request.Comment.ID), Request: work.Request}.after(0))
		}
		next := spec{Kind: judge, place: at, Number: number}
		if event.Kind == forge.ChecksEvent && s.isScarce(at.Installation) {
			next.Kind = findPulls // It decides whether the verdict can wait.
		}
		tasks = append(tasks, next.after(settle))
	}
	return tasks, "it concerns no pull request"
}
