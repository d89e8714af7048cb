// Package a2a reads agent cards of the Agent2Agent protocol, versions 0.2 to 1.0.
package a2a

import (
	"encoding/json"
	"errors"
	"fmt"
)

// Paths are where a card is published: since 0.3, and before.
var Paths = []string{"/.well-known/agent-card.json", "/.well-known/agent.json"}

// Card describes an agent. Its skills have no input schemas.
type Card struct {
	Name      string
	Endpoints []string
	Skills    []string
	// Problems name the required fields that are missing.
	Problems []string
}

type object = map[string]json.RawMessage

// Parse fails unless the body is a JSON object with a name, skills and an endpoint.
func Parse(body []byte) (Card, error) {
	var fields object
	var document struct {
		Name       string
		URL        string
		Interfaces []struct{ URL string } `json:"supportedInterfaces"`
		Skills     []object
	}
	if err := errors.Join(json.Unmarshal(body, &fields), json.Unmarshal(body, &document)); err != nil {
		return Card{}, errors.New("not JSON in the shape of an agent card")
	}
	card := Card{Name: document.Name}
	for _, declared := range document.Interfaces {
		if declared.URL != "" {
			card.Endpoints = append(card.Endpoints, declared.URL)
		}
	}
	if len(card.Endpoints) == 0 && document.URL != "" {
		card.Endpoints = []string{document.URL}
		card.require("the card", fields, "protocolVersion")
	}
	if card.Name == "" || len(card.Endpoints) == 0 || document.Skills == nil {
		return Card{}, errors.New("an agent card needs name, skills, and supportedInterfaces or url")
	}
	card.require("the card", fields, "description", "version", "capabilities", "defaultInputModes", "defaultOutputModes")
	for i, skill := range document.Skills {
		card.require(fmt.Sprintf("skill %d", i+1), skill, "id", "name", "description", "tags")
		var name string
		if json.Unmarshal(skill["name"], &name) == nil && name != "" {
			card.Skills = append(card.Skills, name)
		}
	}
	return card, nil
}

func (c *Card) require(owner string, fields object, names ...string) {
	for _, name := range names {
		if value := fields[name]; value == nil || string(value) == "null" {
			c.Problems = append(c.Problems, owner+" has no "+name)
		}
	}
}
