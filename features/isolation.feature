@isolation
Feature: One customer's data stays theirs

  Background:
    Given fixture "teapot-ordered" is loaded

  Scenario: Bob's order list holds nothing of Alice's
    Given I am "alice"
    And I am at "/"
    When I call tool "list_orders"
    Then "alice" received "14 Alder Row"
    Given I am "bob"
    And I am at "/"
    When I call tool "list_orders"
    Then the call succeeded
    And "bob" never received "14 Alder Row"
    And oracle "orders" is unchanged

  Scenario: The live feed tells Bob nothing private
    Given I am "alice"
    And I am at "/activity"
    Then "alice" received "14 Alder Row"
    Given I am "bob"
    When I open "/activity"
    Then I see text "Someone ordered Glass teapot."
    And "bob" never received "14 Alder Row"
    And oracle "orders" is unchanged

  Scenario: Bob can neither read nor cancel Alice's order
    Given I am "alice"
    And I am at "/orders/A-1001"
    And I am "bob"
    And I am at "/"
    When I call tool "get_order" with {"order_id": "A-1001"}
    Then "bob" never received "14 Alder Row"
    When I call tool "cancel_order" with {"order_id": "A-1001"}
    Then the refusal mentions "unknown_order"
    And oracle "orders" is unchanged
