Feature: Issues

  Background:
    Given fixture "one-open-issue" is loaded
    And I am "ada"
    And I am at "/ada/${trial}/issues"

  Scenario: Create an issue
    Given the goal is "Report that the lid rattles when the water boils"
    When before: I click link "New Issue"
    And before: I fill "Title" with "The lid rattles"
    And before: I fill "Leave a comment" with "When the water boils."
    And before: I click button "Create Issue"
    And after: I call tool "create_issue" with {"title": "The lid rattles", "body": "When the water boils."}
    Then the call succeeded
    And oracle "issues" gained 1 record matching:
      | number | title           | body                  | author | state |
      | 2      | The lid rattles | When the water boils. | ada    | open  |

  Scenario: Label an issue
    Given the goal is "Label issue 1, The kettle leaks, as a bug"
    When before: I click link "The kettle leaks"
    And before: I click text "Labels" within css ".issue-content-right"
    And before: I click text "bug"
    And before: I click heading "The kettle leaks"
    And after: I call tool "label_issue" with {"number": 1, "label": "bug"}
    Then the call succeeded
    And oracle "issues" changed 1 record matching:
      | number | labels | state |
      | 1      | bug    | open  |

  @close
  Scenario: Close an issue
    Given the goal is "Close issue 1, The kettle leaks"
    When before: I click link "The kettle leaks"
    And before: I click button "Close Issue"
    And after: I call tool "close_issue" with {"number": 1}
    Then the call succeeded
    And oracle "issues" changed 1 record matching:
      | number | state  |
      | 1      | closed |
