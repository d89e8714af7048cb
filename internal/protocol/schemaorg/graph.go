package schemaorg

import "slices"

// Graph joins nodes that share an @id, within a page or across a site.
type Graph struct {
	byID map[string]*Node
	// organizations are those that carry a policy.
	organizations []*Node
}

// NewGraph indexes the data of one or more pages. For each property, the first page that has it wins.
func NewGraph(pages ...Data) *Graph {
	graph := &Graph{byID: map[string]*Node{}}
	for _, page := range pages {
		for node := range page.All() {
			if node.Is("Organization") && (node.Has("hasMerchantReturnPolicy") || node.Has("hasShippingService")) {
				graph.organizations = append(graph.organizations, node)
			}
			if node.ID == "" {
				continue
			}
			merged := graph.byID[node.ID]
			if merged == nil {
				merged = &Node{ID: node.ID, Properties: map[string][]Value{}, Syntax: node.Syntax, Element: node.Element}
				graph.byID[node.ID] = merged
			}
			merged.absorb(node)
		}
	}
	return graph
}

func (n *Node) absorb(other *Node) {
	for _, name := range other.Types {
		if !slices.Contains(n.Types, name) {
			n.Types = append(n.Types, name)
		}
	}
	for property, values := range other.Properties {
		if !n.Has(property) {
			n.Properties[property] = values
		}
	}
}

// Resolve returns node with what the graph adds to it. The node's own values
// win, so that two pages which disagree about one @id are seen to.
func (g *Graph) Resolve(node *Node) *Node {
	if node == nil || g.byID[node.ID] == nil {
		return node
	}
	whole := &Node{ID: node.ID, Properties: map[string][]Value{}, Syntax: node.Syntax, Element: node.Element}
	whole.absorb(node)
	whole.absorb(g.byID[node.ID])
	return whole
}

// Follow returns a property's nodes, with references resolved.
func (g *Graph) Follow(node *Node, property string) []*Node {
	var nodes []*Node
	for _, value := range node.Values(property) {
		if value.Node != nil {
			nodes = append(nodes, g.Resolve(value.Node))
		} else if target := g.byID[value.Text]; target != nil {
			nodes = append(nodes, target)
		}
	}
	return nodes
}

func (g *Graph) first(node *Node, property string) *Node {
	if nodes := g.Follow(node, property); len(nodes) > 0 {
		return nodes[0]
	}
	return nil
}
