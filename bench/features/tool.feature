Feature: One tool call

  Scenario: Buy a kettle with a tool
    Given the goal is "Buy one blue kettle"
    And fixture "kettle-in-stock" is loaded
    And I am "alice"
    And I am at "/"
    When I call tool "buy" with {"product": "Blue kettle", "quantity": 1}
    Then oracle "orders" gained 1 record matching:
      | owner | product     | total |
      | alice | Blue kettle | 40.00 |
