package github

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// A Delivery is a webhook's event and payload.
type Delivery struct{ Event, Body string }

// NewDelivery puts a payload's own fields, as JSON, beside its repository and installation.
func NewDelivery(repo string, installation int, event, fields string) Delivery {
	return Delivery{event, fmt.Sprintf(`{"repository":{"id":1,"full_name":%q},"installation":{"id":%d},%s}`, repo, installation, fields)}
}

// PullDelivery says that a pull request was pushed to.
func PullDelivery(repo string, installation, number int) Delivery {
	return NewDelivery(repo, installation, "pull_request", fmt.Sprintf(`"action":"synchronize","pull_request":{"number":%d}`, number))
}

// Send signs and posts it as GitHub does, and returns the status of the answer.
func (d Delivery) Send(ctx context.Context, client *http.Client, url, secret string) (int, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader(d.Body))
	if err != nil {
		return 0, err
	}
	signature := hmac.New(sha256.New, []byte(secret))
	signature.Write([]byte(d.Body))
	request.Header = http.Header{
		"Content-Type": {"application/json"}, "X-Github-Event": {d.Event}, "X-Github-Delivery": {rand.Text()},
		"X-Hub-Signature-256": {"sha256=" + hex.EncodeToString(signature.Sum(nil))},
	}
	response, err := client.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	return response.StatusCode, err
}
