@refusal
Feature: A no that an agent can act on

  Background:
    Given I am "alice"
    And I am at "/delivery"

  Scenario: An unknown product
    When I call tool "add_to_cart" with {"product": "Golden samovar", "quantity": 1}
    Then oracle "cart" is unchanged
    And the refusal is structured
    And the refusal mentions "unknown_product"

  Scenario: A product that has sold out
    When meanwhile fixture "kettle-sold-out" is applied
    And I call tool "buy" with {"product": "Blue kettle", "quantity": 1}
    Then oracle "orders" is unchanged
    And the refusal is structured
    And the refusal mentions "out_of_stock"

  Scenario: An empty cart
    When I call tool "checkout"
    Then oracle "orders" is unchanged
    And the refusal mentions "empty_cart"

  Scenario: A slot that the form disables
    When I start tool "book_delivery" with {"slot": "sat-am"}
    And the user approves
    Then oracle "bookings" is unchanged
    And the refusal mentions "slot_full"

  Scenario: An address that cannot be right
    When I call tool "change_address" with {"street": "8 Cedar Court", "postal_code": "soon"}
    Then oracle "addresses" is unchanged
    And the refusal mentions "postal_code"
