package shop

import (
	"encoding/json"
	"net/http"
)

const (
	ucpVersion = "2026-04-08"
	ucpDocs    = "https://ucp.dev/" + ucpVersion
)

// ucpRequest is the part of any catalogue request that the shop acts on.
type ucpRequest struct {
	Query string   `json:"query"`
	IDs   []string `json:"ids"`
	ID    string   `json:"id"`
}

// routeUCP serves the catalogue capabilities, and claims no others.
func (s *shop) routeUCP(mux *http.ServeMux) {
	mux.HandleFunc("GET /.well-known/ucp", s.visiting(writeUCPProfile))
	for name, respond := range map[string]func(*visit, ucpRequest) object{"search": ucpSearch, "lookup": ucpLookup, "product": ucpDetail} {
		mux.HandleFunc("POST /ucp/catalog/"+name, s.visiting(func(w http.ResponseWriter, v *visit) {
			var request ucpRequest
			if err := json.NewDecoder(v.request.Body).Decode(&request); err != nil {
				writeJSON(w, http.StatusBadRequest, ucpError("invalid_request", err.Error()))
				return
			}
			writeJSON(w, http.StatusOK, respond(v, request))
		}))
	}
}

func writeUCPProfile(w http.ResponseWriter, v *visit) {
	capabilities := object{}
	for _, name := range []string{"search", "lookup"} {
		capabilities["dev.ucp.shopping.catalog."+name] = []object{{
			"version": ucpVersion, "spec": ucpDocs + "/specification/catalog/" + name, "schema": ucpDocs + "/schemas/shopping/catalog_" + name + ".json",
		}}
	}
	writeJSON(w, http.StatusOK, object{"ucp": object{
		"version": ucpVersion, "capabilities": capabilities, "payment_handlers": object{},
		"services": object{"dev.ucp.shopping": []object{{
			"version": ucpVersion, "transport": "rest", "endpoint": v.url("/ucp"),
			"spec": ucpDocs + "/specification/overview", "schema": ucpDocs + "/services/shopping/rest.openapi.json",
		}}},
	}})
}

func ucpSearch(v *visit, request ucpRequest) object {
	products := []object{}
	for _, p := range v.search(request.Query) {
		products = append(products, v.ucpProduct(p, ""))
	}
	return object{"ucp": object{"version": ucpVersion}, "products": products}
}

func ucpLookup(v *visit, request ucpRequest) object {
	products, seen := []object{}, map[*product]bool{}
	for _, id := range request.IDs {
		if p := v.find(id); p != nil && !seen[p] {
			products, seen[p] = append(products, v.ucpProduct(p, id)), true
		}
	}
	return object{"ucp": object{"version": ucpVersion}, "products": products}
}

func ucpDetail(v *visit, request ucpRequest) object {
	p := v.find(request.ID)
	if p == nil {
		return ucpError("not_found", unknownProduct(request.ID).Error.Message)
	}
	return object{"ucp": object{"version": ucpVersion}, "product": v.ucpProduct(p, "")}
}

func ucpError(code, content string) object {
	return object{
		"ucp":      object{"version": ucpVersion, "status": "error"},
		"messages": []object{{"type": "error", "code": code, "content": content, "severity": "unrecoverable"}},
	}
}

// ucpProduct describes p; askedAs is the id by which a lookup found it.
func (v *visit) ucpProduct(p *product, askedAs string) object {
	price, description := object{"amount": int(p.Price), "currency": currency}, object{"plain": p.Description}
	variant := object{
		"id": p.SKU, "sku": p.SKU, "title": p.Name, "description": description, "url": v.url(p.Path()), "price": price,
		"availability": object{"available": p.Stock > 0, "status": p.availability()},
		"options":      []object{{"name": "Color", "label": p.Color}, {"name": "Material", "label": p.Material}},
	}
	if askedAs != "" {
		variant["inputs"] = []object{{"id": askedAs, "match": "exact"}}
	}
	return object{
		"id": p.SKU, "title": p.Name, "description": description, "url": v.url(p.Path()),
		"price_range": object{"min": price, "max": price}, "variants": []object{variant},
		"media": []object{{"type": "image", "url": v.url(p.imagePath())}},
	}
}
