package model

// Spent is what the requests so far have cost, counting one that went unanswered at its most.
func (c *Client) Spent() float64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return max(0, c.committed)
}
