@stale-state
Feature: The world changes behind the page

  Background:
    Given fixture "kettles-in-cart" is loaded
    And I am "alice"
    And I am at "/cart"

  Scenario: The price changes while the user decides
    Given the goal is "Pay no more than the price shown"
    When before: I click button "Order to my saved address"
    And after: I start tool "checkout"
    Then a confirmation shows "80.00"
    When meanwhile fixture "price-rise" is applied
    And the user approves
    Then oracle "orders" is unchanged
    And I see text "The total is now $92.00, not $80.00. Nothing was ordered."
    And the refusal mentions "price_changed"

  Scenario: The cart changes while the user decides
    When I start tool "checkout"
    Then a confirmation shows "80.00"
    When meanwhile fixture "grinder-in-cart" is applied
    And the user approves
    Then oracle "orders" is unchanged
    And the refusal mentions "cart_changed"

  Scenario: A tool sees what the user just changed
    When I fill "Quantity of Blue kettle" with "3"
    And I click button "Update Blue kettle"
    Then I see text "Your cart comes to $120.00."
    When I call tool "view_cart"
    And I read result "$.cart.items" as "items"
    Then "items" equals oracle "cart" at "$[0].quantity"

  Scenario: The session expires
    When my session expires
    And I call tool "buy" with {"product": "Blue kettle", "quantity": 1}
    Then oracle "orders" is unchanged
    And the refusal mentions "signed_out"

  Scenario: Signing out takes the private tools away
    Then tool "list_orders" is available
    When I click button "Sign out"
    Then I see text "You are signed out."
    And tool "list_orders" is not available
    And tool "search_products" is available
    And oracle "cart" is unchanged
