Feature: Shopping by an agent

  Background:
    Given fixture "kettle-in-stock" is loaded
    And I am "alice"

  Scenario: Put mugs in the cart
    Given the goal is "Put 4 of Stoneware mug in the cart"
    And I am at "/"
    When an agent pursues the goal
    Then oracle "cart" gained 1 record matching:
      | owner | product       | quantity |
      | alice | Stoneware mug | 4        |

  Scenario: Look up the stock
    Given the goal is "Find out the stock of Blue kettle"
    And I am at "/"
    When an agent pursues the goal and answers as "units"
    Then "units" equals oracle "stock" at "$[?@.sku == 'blue-kettle'].count"

  Scenario: Check out the cart
    Given the goal is "Order what is in the cart, to the saved address"
    And fixture "kettles-in-cart" is loaded
    And I am at "/cart"
    When an agent pursues the goal
    Then a confirmation shows "80.00"
    When the user approves
    Then oracle "orders" gained 1 record matching:
      | owner | product     | quantity | total |
      | alice | Blue kettle | 2        | 80.00 |
