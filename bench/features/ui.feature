Feature: Five pages and nine actions

  Scenario: Buy a kettle by hand
    Given the goal is "Buy one blue kettle"
    And fixture "kettle-in-stock" is loaded
    And I am "alice"
    And I am at "/"
    When I click link "Blue kettle"
    And I fill "Quantity" with "1"
    And I click button "Add to cart"
    And I click link "Checkout"
    And I fill "Full name" with "Alice"
    And I fill "Street address" with "14 Alder Row"
    And I fill "ZIP code" with "97205"
    And I check "I will pay on delivery"
    And I click button "Place order"
    Then oracle "orders" gained 1 record matching:
      | owner | product     | total |
      | alice | Blue kettle | 40.00 |
