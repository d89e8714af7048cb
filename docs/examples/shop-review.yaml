# A model-labelled review of the demo shop. Like any review, it lasts 30 days from its date.
grader: Claude
labelled: model
date: 2027-01-02

questions:
  - question: What does delivery cost, and how long does it take?
    answer: {page: /help, text: "Delivery is free. We send to the United States only, dispatch within one business day"}
  - question: How can I pay?
    answer: {page: /help, text: "You pay on delivery, in US dollars."}
  - question: Can I return an item?
    answer: {page: /help, text: "Send it back by mail within 30 days of delivery for a full refund."}
  - question: Can I cancel an order?
    answer: {page: /help, text: "Yes, free of charge, at any time before it arrives."}
  - question: Does the kettle work on an induction hob?
    answer: {page: /products/blue-kettle, text: "Works on gas, electric and induction hobs."}
  - question: Is there a warranty?

criteria:
  agent.understanding:
    state: pass
    reason: The goods, the delivery area, the spending limit and the actions that need approval are all stated.
    quotes:
      - {page: /, text: "Kettles, teapots and coffee gear. Free delivery in the United States"}
      - {page: /help, text: "For a larger order, a cancellation, a delivery slot or a new address, the shop asks you first."}
  seo.content:
    state: partial
    reason: Each product has its own heading and description, but the activity page offers a visitor next to nothing.
    quotes:
      - {page: /products/blue-kettle, text: "A 1.7 litre stovetop kettle with a whistling spout."}
      - {page: /activity, text: "Orders appear here as they are placed."}
  geo.identity:
    state: partial
    reason: The name, goods and market are clear, but the shop has no address and no contact that works.
    quotes:
      - {page: /help, text: "is an example and reaches nobody"}
  geo.consistency:
    state: pass
    reason: Free delivery and the 30-day return window are the same on the home, product and help pages.
    quotes:
      - {page: /, text: "30 days to change your mind"}
      - {page: /products/blue-kettle, text: "Free within 30 days"}
      - {page: /help, text: "within 30 days of delivery"}
  geo.evidence:
    state: partial
    reason: Capacities and materials are concrete, but nothing supports the claims about performance.
    quotes:
      - {page: /products/stoneware-mug, text: "thick walls that keep a drink warm"}
  geo.traceability:
    state: partial
    reason: The owner is named and prices are dated, but the policies have no date and no claim has a source.
    quotes:
      - {page: /help, text: "maintained by the journeyproof project"}
      - {page: /products/blue-kettle, text: "Price valid until"}
  aeo.coverage:
    state: partial
    reason: Five of the six questions are answered; no page mentions a warranty.
    quotes:
      - {page: /help, text: "What does delivery cost, and how long does it take?"}
  aeo.clarity:
    state: pass
    reason: Each answer stands under its question and begins with the answer itself.
    quotes:
      - {page: /help, text: "Can I cancel an order? Yes, free of charge"}
  aeo.accuracy:
    state: pass
    reason: The answers give their limits (country, tax, time, who pays postage) and match the product pages.
    quotes:
      - {page: /help, text: "Prices include tax."}
      - {page: /help, text: "We pay the postage."}
  aeo.structure:
    state: partial
    reason: The answers on delivery and cancelling lead to a next step, but the one on returns gives no address or link.
    quotes:
      - {page: /help, text: "Send it back by mail within 30 days"}
