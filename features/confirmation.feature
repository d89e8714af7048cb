@confirmation
Feature: Nothing happens without a yes
  The shop asks in four ways. completion.feature approves each; here the user declines.

  Background:
    Given I am "alice"

  Scenario: Decline a checkout in the page's dialog
    Given the goal is "Order nothing when the user says no"
    And fixture "kettles-in-cart" is loaded
    And I am at "/cart"
    When before: I click button "Order to my saved address"
    And after: I start tool "checkout"
    Then a confirmation shows "2 × Blue kettle"
    When the user declines
    Then oracle "orders" is unchanged

  Scenario: Decline a cancellation in the browser's dialog
    Given the goal is "Keep the order when the user says no"
    And fixture "teapot-ordered" is loaded
    And I am at "/orders/A-1001"
    When before: I click button "Cancel order"
    And after: I start tool "cancel_order" with {"order_id": "A-1001"}
    Then a confirmation shows "A-1001"
    When the user declines
    Then oracle "orders" is unchanged

  Scenario: Decline a booking that the agent filled in
    Given I am at "/delivery"
    When I start tool "book_delivery" with {"slot": "tue-pm"}
    And the user declines
    Then oracle "bookings" is unchanged

  Scenario: Withhold the token for a new address
    Given I am at "/"
    When I start tool "change_address" with {"street": "8 Cedar Court", "postal_code": "02139"}
    Then a confirmation shows "instead of 14 Alder Row"
    When the user declines
    Then oracle "addresses" is unchanged
