// Command journeyproof proves that a site's WebMCP tools work.
package main

import "github.com/journeyproof/journeyproof"

func main() { journeyproof.Main() }
