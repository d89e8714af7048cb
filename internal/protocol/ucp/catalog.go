package ucp

import (
	"cmp"
	"encoding/json"
	"errors"

	"github.com/journeyproof/journeyproof/internal/protocol/catalog"
)

type product struct {
	ID, Title, URL string
	Metadata       map[string]any
	Variants       []struct {
		ID, SKU, URL string
		Price        struct {
			Amount   json.Number
			Currency string
		}
		Availability struct {
			Available *bool
			Status    string
		}
		Options  []struct{ Name, Label string }
		Barcodes []struct{ Value string }
	}
}

// ParseCatalog reads the answer to a catalogue search, lookup or product call: one listing for each variant.
func ParseCatalog(body []byte) ([]catalog.Listing, error) {
	var answer struct {
		Products []product
		Product  *product
	}
	if err := json.Unmarshal(body, &answer); err != nil || answer.Products == nil && answer.Product == nil {
		return nil, errors.New("not a UCP catalogue answer")
	}
	if answer.Product != nil {
		answer.Products = append(answer.Products, *answer.Product)
	}
	var listings []catalog.Listing
	for _, product := range answer.Products {
		for _, variant := range product.Variants {
			listing := catalog.Listing{ID: cmp.Or(variant.SKU, variant.ID), Name: product.Title, URL: cmp.Or(variant.URL, product.URL)}
			listing.SetPrice(catalog.Price, catalog.FromMinorUnits(variant.Price.Amount.String(), variant.Price.Currency), variant.Price.Currency)
			stock := catalog.ParseAvailability(variant.Availability.Status)
			if available := variant.Availability.Available; available != nil && !*available {
				stock = catalog.OutOfStock
			} else if available != nil && stock == "" {
				stock = catalog.Orderable
			}
			listing.Set(catalog.Availability, string(stock))
			for _, option := range variant.Options {
				listing.SetSpecification(option.Name, option.Label)
			}
			if len(variant.Barcodes) == 1 {
				listing.Set("gtin", variant.Barcodes[0].Value)
			}
			listing.SetSpecifications(product.Metadata)
			listings = append(listings, listing)
		}
	}
	return listings, nil
}
