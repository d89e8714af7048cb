Feature: First journeys
  Background:
    Given fixture "example" is loaded
    And I am "alice"
    And I am at "/"

  # The before arm works the pages and the after arm calls a tool. One oracle judges both.
  Scenario: Put kettles in the cart
    Given the goal is "Put two blue kettles in the cart"
    When before: I click link "Blue kettle"
    And before: I fill "Quantity" with "2"
    And before: I click button "Add to cart"
    And after: I call tool "add_to_cart" with {"product": "Blue kettle", "quantity": 2}
    Then oracle "cart" gained 1 record matching:
      | product     | quantity |
      | Blue kettle | 2        |
