package mockmodel

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// commandWaitMillis is how long codex waits for a command before it returns the output so far. It allows no more.
const commandWaitMillis = 30000

// openAIRequest is a call to the Responses API.
type openAIRequest struct {
	Model        string       `json:"model"`
	Stream       bool         `json:"stream"`
	Instructions string       `json:"instructions"`
	Tools        []openAITool `json:"tools"`
	Input        []struct {
		Type    string  `json:"type"`
		Role    string  `json:"role"`
		Content content `json:"content"`
		Output  content `json:"output"`
		// Tools is where some models are told of their tools.
		Tools []openAITool `json:"tools"`
	} `json:"input"`
}

// openAITool is a tool, or a namespace of them.
type openAITool struct {
	Name  string       `json:"name"`
	Tools []openAITool `json:"tools"`
}

type openAIResponse struct {
	ID     string       `json:"id"`
	Status string       `json:"status"`
	Model  string       `json:"model"`
	Output []openAIItem `json:"output"`
	Usage  usage        `json:"usage"`
}

type openAIItem struct {
	Type      string  `json:"type"`
	ID        string  `json:"id"`
	Role      string  `json:"role,omitempty"`
	Content   content `json:"content,omitempty"`
	CallID    string  `json:"call_id,omitempty"`
	Namespace string  `json:"namespace,omitempty"`
	Name      string  `json:"name,omitempty"`
	Arguments string  `json:"arguments,omitempty"`
	Input     string  `json:"input,omitempty"`
}

func (r *openAIRequest) conversation() Conversation {
	c := Conversation{Model: r.Model, System: r.Instructions, Tools: r.toolNames()}
	inPrompt := false
	for _, item := range r.Input {
		switch {
		case item.Role == "developer" || item.Role == "system":
			c.addSystem(item.Content.text())
		case item.Role == "user":
			c.addPrompt(item.Content.text(), inPrompt)
		case strings.HasSuffix(item.Type, "_call_output"):
			c.Results = append(c.Results, item.Output.text())
		}
		inPrompt = item.Role == "user"
	}
	return c
}

func (r *openAIRequest) toolNames() []string {
	names := appendToolNames(nil, r.Tools)
	for _, item := range r.Input {
		names = appendToolNames(names, item.Tools)
	}
	return names
}

func appendToolNames(names []string, tools []openAITool) []string {
	for _, tool := range tools {
		if len(tool.Tools) == 0 && tool.Name != "" {
			names = append(names, tool.Name)
		}
		names = appendToolNames(names, tool.Tools)
	}
	return names
}

func (r *openAIRequest) respond(w http.ResponseWriter, reply Reply) {
	item := openAIItemFor(reply, r.toolNames())
	response := openAIResponse{
		ID: newID("resp"), Status: "completed", Model: r.Model, Output: []openAIItem{item},
		Usage: usage{Input: InputTokens, Output: OutputTokens, Total: InputTokens + OutputTokens},
	}
	if !r.Stream {
		sendJSON(w, http.StatusOK, response)
		return
	}
	sendEvent(w, "response.created", fmt.Sprintf(`"response":{"id":%q}`, response.ID))
	// opencode reads a message's text only from its pieces.
	if reply.kind == replyText {
		begun := openAIItem{Type: item.Type, ID: item.ID, Role: item.Role, Content: content{{Type: "output_text"}}}
		sendEvent(w, "response.output_item.added", `"output_index":0,"item":`+encode(begun))
		sendEvent(w, "response.output_text.delta", fmt.Sprintf(`"item_id":%q,"delta":%s`, item.ID, encode(reply.content)))
	}
	sendEvent(w, "response.output_item.done", `"output_index":0,"item":`+encode(item))
	sendEvent(w, "response.completed", `"response":`+encode(response))
}

func openAIItemFor(reply Reply, offered []string) openAIItem {
	call := openAIItem{Type: "function_call", ID: newID("fc"), CallID: newID("call")}
	switch {
	case reply.kind == replyText:
		return openAIItem{
			Type: "message", ID: newID("msg"), Role: "assistant", Content: content{{Type: "output_text", Text: reply.content}},
		}
	case reply.kind == replyWrite:
		call.Type, call.Name, call.Input = "custom_tool_call", "apply_patch", addFilePatch(reply.target, reply.content)
	case reply.kind == replyShell && slices.Contains(offered, "shell_command"):
		call.Name, call.Arguments = "shell_command", encode(map[string]string{"command": reply.content})
	case reply.kind == replyShell:
		call.Name, call.Arguments = "exec_command",
			fmt.Sprintf(`{"cmd":%s,"yield_time_ms":%d}`, encode(reply.content), commandWaitMillis)
	default:
		call.Name, call.Arguments = reply.target, reply.content
		if namespace, name, ok := strings.Cut(reply.target, "."); ok {
			call.Namespace, call.Name = namespace, name
		}
	}
	if slices.Contains(offered, "exec") && !slices.Contains(offered, call.Name) {
		return call.inCodeMode()
	}
	return call
}

// inCodeMode rewrites a call for the models that reach their tools only from JavaScript.
func (i openAIItem) inCodeMode() openAIItem {
	function, argument := i.Name, i.Arguments
	if i.Namespace != "" {
		function = i.Namespace + "__" + i.Name
	}
	if i.Input != "" {
		argument = encode(i.Input)
	}
	program := fmt.Sprintf("const result = await tools[%s](%s);\ntext(result);", encode(function), argument)
	return openAIItem{Type: "custom_tool_call", ID: i.ID, CallID: i.CallID, Name: "exec", Input: program}
}

func addFilePatch(path, content string) string {
	patch := []string{"*** Begin Patch", "*** Add File: " + path}
	for line := range strings.Lines(content) {
		patch = append(patch, "+"+strings.TrimSuffix(line, "\n"))
	}
	return strings.Join(append(patch, "*** End Patch"), "\n")
}
