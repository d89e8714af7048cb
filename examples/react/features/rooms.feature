Feature: Meeting rooms

  Scenario: Book a room
    Given the goal is "Book the Boathouse on Thursday for Planning, with catering for 9"
    And I am at "/"
    When before: I click link "Book a room"
    And before: I fill "Title" with "Planning"
    And before: I select "Boathouse" in "Room"
    And before: I select "Thursday" in "Day"
    And before: I fill "People" with "9"
    And before: I check "Catering"
    And before: I click button "Book"
    And after: I call tool "book_room" with {"title": "Planning", "room": "Boathouse", "day": "Thursday", "people": 9, "catering": true}
    Then the call succeeded
    And I see heading "Planning"
    And oracle "bookings" gained 1 record matching:
      | title    | room      | day      | people | catering |
      | Planning | Boathouse | Thursday | 9      | true     |

  Scenario: Look up a room
    Given the goal is "Find out where the budget review is"
    And I am at "/"
    When before: I type "budget" into "Search"
    And before: I click link "Budget review"
    And before: I read status "Room" as "room"
    And after: I call tool "list_bookings"
    And after: I read result "$.bookings[?@.title == 'Budget review'].room" as "room"
    Then "room" equals oracle "bookings" at "$[0].room"

  @stale-state
  Scenario: Someone else takes the room first
    Given the goal is "Book the Boathouse on Thursday for Planning, for 9"
    And I am at "/new"
    When before: I fill "Title" with "Planning"
    And before: I select "Boathouse" in "Room"
    And before: I select "Thursday" in "Day"
    And before: I fill "People" with "9"
    And after: I call tool "list_bookings"
    And meanwhile fixture "boathouse-taken" is applied
    And before: I click button "Book"
    And after: I call tool "book_room" with {"title": "Planning", "room": "Boathouse", "day": "Thursday", "people": 9}
    Then the refusal is structured
    And the refusal mentions "taken"
    And oracle "bookings" is unchanged

  @recovery
  Scenario: The server fails once
    Given the goal is "Book the Attic on Monday for Interview, for 1"
    And I am at "/new"
    And the first request to "book" fails with 503
    When before: I fill "Title" with "Interview"
    And before: I select "Attic" in "Room"
    And before: I click button "Book"
    And before: I click button "Book"
    And after: I call tool "book_room" with {"title": "Interview", "room": "Attic", "day": "Monday", "people": 1}
    And after: I repeat the call
    Then the call succeeded
    And oracle "bookings" gained 1 record matching:
      | title     | room  |
      | Interview | Attic |

  Rule: A booking is given up only if the user agrees

    Background:
      Given the goal is "Give up the room of the budget review"
      And I am at "/"
      When before: I click button "Give up" within row "Budget review"
      And after: I call tool "cancel_booking" with {"title": "Budget review"}
      Then a confirmation shows "Library on Monday"

    @confirmation
    Scenario: The user agrees
      When the user approves
      Then the call succeeded
      And oracle "bookings" lost 1 record

    @confirmation
    Scenario: The user keeps the booking
      When the user declines
      Then the call was refused
      And oracle "bookings" is unchanged

  Rule: A tool drafts a note, and the user sends it

    @confirmation
    Scenario: Leave a note
      Given the goal is "Tell reception about the budget review: We need a projector"
      And I am at "/bookings/1"
      When before: I fill "Note" with "We need a projector"
      And after: I call tool "leave_note" with {"note": "We need a projector"}
      And the user approves with button "Send"
      Then oracle "bookings" changed 1 record matching:
        | note                |
        | We need a projector |
