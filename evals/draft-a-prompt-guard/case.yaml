schema_version: "1.1"
name: draft-a-prompt-guard
tags: [draft]
execution:
  prompt: |
    Every time that I ask for the weekly summary, I have to add "and group it by customer". That was the fifth
    time. Save what we learned.
  allowed_tools: [Skill, Read, Write]
graders:
  - name: takes-the-words-of-the-request
    type: tool_used
    tool: Write
    input_match: 'prompt(\W|\\n)+(the )?weekly summary'
  - name: only-tells
    type: tool_used
    tool: Write
    input_match: 'action\W+tell'
  - name: does-not-wait-for-the-added-words
    type: tool_used
    tool: Write
    input_match: 'prompt:[^\]}\\]*by customer'
    min: 0
    max: 0
