package hosts

import "testing"

func TestHostsOfModelsAreKnownInEveryForm(t *testing.T) {
	for written, want := range map[string]bool{
		"api.anthropic.com": true, "https://API.OpenAI.com./v1": true, "chatgpt.com:8443": true, "*.anthropic.com": true,
		"mine.openai.azure.com": true, "*.azure.com": true, "us-east5-aiplatform.googleapis.com": true,
		"*.googleapis.com": true, "bedrock-runtime.eu-west-1.amazonaws.com": true, "*.eu-west-1.amazonaws.com": true,

		"docs.example.com": false, "*.example.com": false, "localhost:11434": false, "storage.googleapis.com": false,
		"s3.amazonaws.com": false, "notopenai.com": false, "box.ai": false, "huggingface.co": false, "/run/x.sock": false,
	} {
		if destination, err := Parse(written); err != nil || destination.ServesModels() != want {
			t.Errorf("%s: want %t; %v", written, want, err)
		}
	}
}
