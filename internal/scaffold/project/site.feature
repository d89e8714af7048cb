Feature: First journeys
  Background:
    Given {{line .Start}}

  # This passes, but only on the page's word. The gate refuses that, so delete it later.
  Scenario: The site opens
    Then {{line .Sight}}
{{- with .Page}}{{range $i, $tool := .Tools}}{{if lt $i 3}}
    And {{line $tool.Offered}}{{end}}{{end}}{{end}}

  # To verify a journey, add the oracle to environments/local.yaml, then uncomment
  # this one and make its steps do a real task. `journeyproof inspect /PATH` prints
  # a page's steps, and `journeyproof steps` the whole vocabulary.
{{- if .Call}}
  # The before arm works the page and the after arm calls a tool; add the reset too.
{{- end}}

#  Scenario: Add a record
#    Given the goal is "Add one record"
{{- if .Call}}
#    When before: {{line .Action}}
#    And after: {{line .Call}}
{{- else}}
#    When {{line .Action}}
{{- end}}
#    Then oracle "records" gained 1 record
