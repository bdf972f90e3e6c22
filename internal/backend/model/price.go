package model

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"pullgate/internal/llm"
)

// The models behind the short names.
const (
	sonnet = "claude-sonnet-5-6"
	opus   = "claude-opus-5-6"
	haiku  = "claude-haiku-5-5"
)

// cacheWriteFactor is the price of writing to the five-minute prompt cache, as a multiple of the input
// price.
const cacheWriteFactor = 1.25

// listPrice returns nil for an unknown model. Where the price of a cache read is not published, it
// assumes a tenth of the input price, which may be too high.
func listPrice(id string) *llm.Price {
	switch id {
	case sonnet, "claude-sonnet-5-5":
		return newPrice(2, 10, 0.20)
	case opus:
		return newPrice(4, 20, 0.40)
	case "claude-opus-5-5":
		return newPrice(4, 20, 0.20)
	case "claude-fable-5-2":
		return newPrice(8, 40, 0.20)
	case haiku:
		price := newPrice(0.10, 0.50, 0.01)
		price.LongAbove, price.LongFactor = 100_000, 5
		return price
	}
	return nil
}

func newPrice(input, output, cacheRead float64) *llm.Price {
	return &llm.Price{Input: input, Output: output, CacheRead: cacheRead, CacheWrite: input * cacheWriteFactor}
}

// ParsePrice reads "IN/OUT" or "IN/OUT/CACHED", in dollars a million tokens.
// Without CACHED, cached input costs as much as any other. Empty text gives nil.
func ParsePrice(text string) (*llm.Price, error) {
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	invalid := fmt.Errorf("%q is not a price: give IN/OUT or IN/OUT/CACHED in dollars a million tokens, such as 2/10/0.20", text)
	var rates []float64
	for part := range strings.SplitSeq(text, "/") {
		rate, err := strconv.ParseFloat(strings.TrimSpace(part), 64)
		if err != nil || rate < 0 || math.IsNaN(rate) || math.IsInf(rate, 0) {
			return nil, invalid
		}
		rates = append(rates, rate)
	}
	switch len(rates) {
	case 2:
		return newPrice(rates[0], rates[1], rates[0]), nil
	case 3:
		return newPrice(rates[0], rates[1], rates[2]), nil
	}
	return nil, invalid
}
