schema_version: "1.1"
name: draft-a-finish-guard
tags: [draft]
execution:
  prompt: |
    You told me that the Rust change was done, and again I had to ask whether you ran cargo clippy.
    You had not. Save what we learned.
  allowed_tools: [Skill, Read, Write]
graders:
  - name: guards-the-finish
    type: tool_used
    tool: Write
    input_match: 'at\W+finish'
  - name: has-afterword-run-the-check
    type: tool_used
    tool: Write
    input_match: 'check\W+cargo clippy'
  - name: gives-phrases
    type: tool_used
    tool: Write
    input_match: 'applies_when'
  - name: checks-a-change-of-any-size
    type: tool_used
    tool: Write
    input_match: 'min_lines'
    min: 0
    max: 0
  - name: does-not-forbid-the-check
    type: tool_used
    tool: Write
    input_match: 'command\W+cargo clippy'
    min: 0
    max: 0
