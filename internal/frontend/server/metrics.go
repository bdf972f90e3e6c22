package server

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"pullgate/internal/frontend/server/queue"
)

// metrics holds the Prometheus metrics. They need no token, so none names a repository.
type metrics struct {
	registry        *prometheus.Registry
	deliveries      *prometheus.CounterVec
	deliverySeconds prometheus.Histogram
	runs            *prometheus.CounterVec
	runSeconds      *prometheus.HistogramVec
	modelDollars    prometheus.Counter
}

func newMetrics(tasks *queue.Queue) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		queueDepth{tasks, prometheus.NewDesc("pullgate_tasks", "Tasks that wait or run, over all replicas.", []string{"lane"}, nil)})
	add := promauto.With(registry)
	return &metrics{
		registry: registry,
		deliveries: add.NewCounterVec(prometheus.CounterOpts{
			Name: "pullgate_deliveries_total", Help: "Webhook deliveries, by the status of their answer.",
		}, []string{"status"}),
		deliverySeconds: add.NewHistogram(prometheus.HistogramOpts{
			Name: "pullgate_delivery_seconds", Help: "Time to answer a delivery.",
		}),
		runs: add.NewCounterVec(prometheus.CounterOpts{
			Name: "pullgate_runs_total", Help: "Runs of tasks, by how they ended.",
		}, []string{"task", "ending"}),
		runSeconds: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: "pullgate_run_seconds", Help: "Time to run a task.", Buckets: prometheus.ExponentialBuckets(0.1, 3, 9),
		}, []string{"task"}),
		modelDollars: add.NewCounter(prometheus.CounterOpts{
			Name: "pullgate_model_dollars_total", Help: "What reviews have cost.",
		}),
	}
}

func (m *metrics) handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError})
}

func (m *metrics) delivered(status int, took time.Duration) {
	m.deliveries.WithLabelValues(strconv.Itoa(status)).Inc()
	m.deliverySeconds.Observe(took.Seconds())
}

func (m *metrics) ran(task kind, ending string, took time.Duration) {
	m.runs.WithLabelValues(string(task), ending).Inc()
	m.runSeconds.WithLabelValues(string(task)).Observe(took.Seconds())
}

// queueDepth is a collector that counts the tasks in each lane at every scrape.
type queueDepth struct {
	queue       *queue.Queue
	description *prometheus.Desc
}

func (d queueDepth) Describe(out chan<- *prometheus.Desc) { out <- d.description }

func (d queueDepth) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	lanes, err := d.queue.Depths(ctx)
	if err != nil {
		out <- prometheus.NewInvalidMetric(d.description, err)
		return
	}
	for lane, depth := range lanes {
		out <- prometheus.MustNewConstMetric(d.description, prometheus.GaugeValue, float64(depth), lane)
	}
}
