package shop

const vocabulary = "https://schema.org"

// markup returns a page's JSON-LD blocks.
func (v *visit) markup(p page) []object {
	blocks := []object{v.organization()}
	if p.Path == "/" {
		blocks = append(blocks, v.website())
	} else {
		blocks = append(blocks, v.breadcrumbs(p))
	}
	if p.Product != nil {
		blocks = append(blocks, v.productMarkup(p.Product))
	}
	for _, block := range blocks {
		block["@context"] = vocabulary
	}
	return blocks
}

func (v *visit) organization() object {
	return object{
		"@type": "Organization", "@id": v.url("/#shop"), "name": shopName, "url": v.url("/"),
		"description": shopSummary, "email": shopEmail, "hasMerchantReturnPolicy": returnPolicy(),
	}
}

func (v *visit) website() object {
	return object{
		"@type": "WebSite", "name": shopName, "url": v.url("/"),
		"potentialAction": object{
			"@type": "SearchAction", "query-input": "required name=search_term_string",
			"target": object{"@type": "EntryPoint", "urlTemplate": v.url("/search?query={search_term_string}")},
		},
	}
}

func (v *visit) breadcrumbs(p page) object {
	trail := []link{{"Home", "/"}}
	if p.Parent != nil {
		trail = append(trail, *p.Parent)
	}
	var items []object
	for i, step := range append(trail, link{p.Title, p.Path}) {
		items = append(items, object{"@type": "ListItem", "position": i + 1, "name": step.Name, "item": v.url(step.Path)})
	}
	return object{"@type": "BreadcrumbList", "itemListElement": items}
}

func (v *visit) productMarkup(p *product) object {
	offer := object{
		"@type": "Offer", "url": v.url(p.Path()), "price": p.Price, "priceCurrency": currency,
		"availability":    vocabulary + map[bool]string{true: "/InStock", false: "/OutOfStock"}[p.Stock > 0],
		"inventoryLevel":  object{"@type": "QuantitativeValue", "value": p.Stock},
		"itemCondition":   vocabulary + "/NewCondition",
		"shippingDetails": shippingDetails(), "hasMerchantReturnPolicy": returnPolicy(),
	}
	if until := v.listing(p).ValidUntil; until != "" {
		offer["priceValidUntil"] = until
	}
	return object{
		"@type": "Product", "sku": p.SKU, "name": p.Name, "description": p.Description, "color": p.Color, "material": p.Material,
		"url": v.url(p.Path()), "image": v.url(p.imagePath()), "brand": object{"@type": "Brand", "name": shopName}, "offers": offer,
		"potentialAction": object{"@type": "BuyAction", "target": object{
			"@type": "EntryPoint", "urlTemplate": v.url("/api/orders"), "httpMethod": "POST", "contentType": "application/json",
		}},
	}
}

func returnPolicy() object {
	return object{
		"@type": "MerchantReturnPolicy", "applicableCountry": country, "merchantReturnDays": returnDays,
		"returnPolicyCategory": vocabulary + "/MerchantReturnFiniteReturnWindow",
		"returnMethod":         vocabulary + "/ReturnByMail", "returnFees": vocabulary + "/FreeReturn",
	}
}

func shippingDetails() object {
	days := func(least, most int) object {
		return object{"@type": "QuantitativeValue", "minValue": least, "maxValue": most, "unitCode": "DAY"}
	}
	return object{
		"@type":               "OfferShippingDetails",
		"shippingRate":        object{"@type": "MonetaryAmount", "value": money(0), "currency": currency},
		"shippingDestination": object{"@type": "DefinedRegion", "addressCountry": country},
		"deliveryTime":        object{"@type": "ShippingDeliveryTime", "handlingTime": days(0, handlingDays), "transitTime": days(minTransit, maxTransit)},
	}
}
