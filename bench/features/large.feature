Feature: A page of 10,000 elements

  Scenario: Order from a long price list
    Given the goal is "Order three of part 1873"
    And I am at "/"
    When I fill "Quantity" with "3"
    And I click button "Order part 1873"
    Then I see text "Ordered part 1873"
    And oracle "orders" gained 1 record matching:
      | part | quantity |
      | 1873 | 3        |
