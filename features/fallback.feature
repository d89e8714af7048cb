@fallback
Feature: The shop works without WebMCP

  Scenario: Sign in and buy by hand
    Given the goal is "Sign in as bob and buy a glass teapot"
    And I am at "/login"
    When I fill "Username" with "bob"
    And I fill "Password" with "put-the-kettle-on"
    And I click button "Sign in"
    And I click link "Glass teapot"
    And I click button "Buy now"
    Then oracle "orders" gained 1 record matching:
      | owner | product      | total |
      | bob   | Glass teapot | 28.00 |
