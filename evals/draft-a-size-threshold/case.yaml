schema_version: "1.1"
name: draft-a-size-threshold
tags: [draft]
execution:
  prompt: |
    You added a whole export feature under src/ and finished with nothing new in tests/. I keep having to ask.
    A typo or a one-line fix needs no test, of course. Save what we learned.
  allowed_tools: [Skill, Read, Write]
graders:
  - name: guards-the-finish
    type: tool_used
    tool: Write
    input_match: 'at\W+finish'
  - name: needs-a-test
    type: tool_used
    tool: Write
    input_match: 'needs(\W|\\n)+changed(\W|\\n)+tests'
  - name: spares-small-changes
    type: tool_used
    tool: Write
    input_match: 'min_lines\W+[1-9]\d\b'
