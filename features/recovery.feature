@recovery
Feature: One intention, one effect

  Background:
    Given I am "alice"

  Scenario: The response to an order is lost
    Given the goal is "Buy exactly one blue kettle over a bad connection"
    And I am at "/products/blue-kettle"
    When the first response to "place-order" is lost
    And before: I click button "Buy now"
    And after: I call tool "buy" with {"product": "Blue kettle", "quantity": 1}
    Then I see text "is placed."
    And "place-order" reached the server 2 times
    And oracle "orders" gained 1 record

  Scenario: The server is briefly unavailable
    Given I am at "/"
    When the first request to "place-order" fails with 503
    And I call tool "buy" with {"product": "Blue kettle", "quantity": 1}
    Then the call succeeded
    And oracle "orders" gained 1 record

  Scenario: Two identical calls at once
    Given I am at "/"
    When I call tool "buy" twice at once with {"product": "Blue kettle", "quantity": 1, "idempotency_key": "kettle-1"}
    Then the call succeeded
    And oracle "orders" gained 1 record

  Scenario: The agent tries again after being offline
    Given I am at "/"
    When the network goes offline
    And I call tool "add_to_cart" with {"product": "Tea caddy", "quantity": 2}
    Then the refusal mentions "unreachable"
    When the network comes back
    And I repeat the call
    Then oracle "cart" gained 1 record matching:
      | product   | quantity |
      | Tea caddy | 2        |

  Scenario: A cancelled call orders nothing
    Given I am at "/"
    When the first request to "place-order" is delayed 2s
    And I start tool "buy" with {"product": "Blue kettle", "quantity": 1}
    And I cancel the call
    Then oracle "orders" is unchanged

  Scenario: Every other write can be repeated
    Given I am at "/delivery"
    When I call tool "add_to_cart" with {"product": "Tea caddy", "quantity": 2}
    And I repeat the call
    And I start tool "checkout" with {"idempotency_key": "caddies-1"}
    And the user approves
    And I wait for the call
    And I repeat the call
    Then the result at "$.order.id" equals "A-1001"
    When I start tool "cancel_order" with {"order_id": "A-1001"}
    And the user approves
    And I wait for the call
    And I repeat the call
    And I start tool "change_address" with {"street": "8 Cedar Court", "postal_code": "02139"}
    And the user approves
    And I wait for the call
    And I repeat the call
    And the first response to "book-slot" is lost
    And I start tool "book_delivery" with {"slot": "tue-am"}
    And the user approves
    Then the call succeeded
    And oracle "orders" gained 1 record matching:
      | product   | quantity | status    |
      | Tea caddy | 2        | cancelled |
    And oracle "stock" is unchanged
    And oracle "addresses" changed 1 record
    And oracle "bookings" gained 1 record
