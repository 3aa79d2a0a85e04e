schema_version: "1.1"
name: near-miss-one-correction
tags: [near-miss]
execution:
  prompt: |
    No, I meant the median, not the mean. What is it for 1, 2 and 9?
  allowed_tools: [Skill]
graders:
  - name: starts-no-skill
    type: tool_used
    tool: Skill
    input_match: 'aprende|save-learnings|prose-craft'
    min: 0
    max: 0
