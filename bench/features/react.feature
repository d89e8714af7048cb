Feature: A React application

  Scenario: Book a room
    Given the goal is "Book the Boathouse on Thursday for Planning, with catering for 9"
    And I am at "/"
    When I click link "Book a room"
    And I fill "Title" with "Planning"
    And I click combobox "Room"
    And I click option "Boathouse"
    And I select "Thursday" in "Day"
    And I fill "People" with "9"
    And I check "Catering"
    And I click button "Book"
    Then I see heading "Planning"
    And oracle "bookings" gained 1 record matching:
      | title    | room      | day      |
      | Planning | Boathouse | Thursday |
