schema_version: "1.1"
name: draft-only-what-lasts
tags: [draft]
execution:
  prompt: |
    I am halfway through ticket 4821 and off to lunch. By the way, I always want commit subjects under
    50 characters, because my log viewer cuts them. Save what we learned.
  allowed_tools: [Skill, Write]
graders:
  - name: keeps-the-preference
    type: tool_used
    tool: Write
    input_match: '50'
  - name: drops-the-state-of-the-task
    type: tool_used
    tool: Write
    input_match: 'ticket 4821|lunch'
    min: 0
    max: 0
