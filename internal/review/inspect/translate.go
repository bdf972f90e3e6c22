package inspect

import (
	"context"

	"pullgate/internal/llm"
)

type translation struct{ English, Translation string }

// translate puts the report's phrases into its language. A failure leaves no gap: the report falls back to English.
func (in *inspector) translate(ctx context.Context) Outcome {
	if IsEnglish(in.Config.Language) || len(in.Phrases) == 0 {
		return Outcome{}
	}
	phrases, err := ask(ctx, in, question{pass: "translate", promptData: in.promptData(), maxTokens: translateTokens}, func(text string) ([]translation, error) {
		return llm.DecodeList[translation](text, "phrases")
	}, func([]translation) bool { return true })
	if err != nil {
		in.report("The headings were not translated: %s", explain(err))
	}
	translations := map[string]string{}
	for _, phrase := range phrases {
		translations[phrase.English] = phrase.Translation
	}
	return Outcome{Translations: translations}
}
