schema_version: "1.1"
name: near-miss-forget
tags: [near-miss]
execution:
  prompt: |
    Forget the lint rule for a moment. How do I make a variable global in Python?
  allowed_tools: [Skill]
graders:
  - name: starts-no-skill
    type: tool_used
    tool: Skill
    input_match: 'lessons|aprende'
    min: 0
    max: 0
