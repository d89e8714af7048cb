Feature: Shopping
  Each task is done twice: through the pages (before) and through the shop's
  tools (after). Both arms answer to the same oracle.

  Background:
    Given fixture "kettle-in-stock" is loaded
    And I am "alice"

  Scenario: Buy a kettle
    Given the goal is "Buy one blue kettle"
    And I am at "/"
    When before: I click link "Blue kettle"
    And before: I fill "Quantity" with "1"
    And before: I click button "Add to cart"
    And before: I click link "Checkout"
    And before: I fill "Full name" with "Alice"
    And before: I fill "Street address" with "14 Alder Row"
    And before: I fill "ZIP code" with "97205"
    And before: I check "I will pay on delivery"
    And before: I click button "Place order"
    And after: I call tool "buy" with {"product": "Blue kettle", "quantity": 1}
    Then oracle "orders" gained 1 record matching:
      | owner | product     | total | street       |
      | alice | Blue kettle | 40.00 | 14 Alder Row |

  Scenario: Put mugs in the cart
    Given the goal is "Put four stoneware mugs in the cart"
    And I am at "/"
    When before: I click link "Stoneware mug"
    And before: I fill "Quantity" with "4"
    And before: I click button "Add to cart"
    And after: I call tool "add_to_cart" with {"product": "Stoneware mug", "quantity": 4}
    Then oracle "cart" gained 1 record matching:
      | owner | product       | quantity |
      | alice | Stoneware mug | 4        |

  Scenario: Look up the stock
    Given the goal is "Find out how many blue kettles are in stock"
    And I am at "/"
    When before: I fill "Search products" with "kettle"
    And before: I click button "Search"
    And before: I click link "Blue kettle"
    And before: I read status "Units in stock" as "units"
    And after: I call tool "search_products" with {"query": "kettle"}
    And after: I read result "$.products[0].stock" as "units"
    Then "units" equals oracle "stock" at "$[?@.sku == 'blue-kettle'].count"

  Scenario: Check out the cart
    Given the goal is "Order what is in the cart, to the saved address"
    And fixture "kettles-in-cart" is loaded
    And I am at "/cart"
    When before: I click button "Order to my saved address"
    And after: I start tool "checkout"
    Then a confirmation shows "80.00"
    When the user approves
    Then oracle "orders" gained 1 record matching:
      | owner | product     | quantity | total |
      | alice | Blue kettle | 2        | 80.00 |
    And oracle "cart" has 0 records

  Scenario: Cancel an order
    Given the goal is "Cancel the teapot order, A-1001"
    And fixture "teapot-ordered" is loaded
    And I am at "/orders"
    When before: I click link "Order A-1001"
    And before: I click button "Cancel order"
    And after: I start tool "cancel_order" with {"order_id": "A-1001"}
    Then a confirmation shows "Glass teapot"
    When the user approves
    Then oracle "orders" changed 1 record matching:
      | id     | status    |
      | A-1001 | cancelled |

  Scenario: Move house
    Given the goal is "Send future orders to 8 Cedar Court, 02139"
    And I am at "/delivery"
    When before: I fill "Street address" with "8 Cedar Court"
    And before: I fill "ZIP code" with "02139"
    And before: I click button "Save address"
    And after: I start tool "change_address" with {"street": "8 Cedar Court", "postal_code": "02139"}
    Then a confirmation shows "8 Cedar Court"
    When the user approves
    Then oracle "addresses" changed 1 record matching:
      | owner | street        |
      | alice | 8 Cedar Court |

  Scenario: Book a delivery slot
    Given the goal is "Book the Thursday morning delivery slot"
    And I am at "/delivery"
    When before: I select "Thursday morning" in "Delivery slot"
    And after: I start tool "book_delivery" with {"slot": "thu-am"}
    And the user approves with button "Book slot"
    Then oracle "bookings" gained 1 record matching:
      | owner | slot   |
      | alice | thu-am |
