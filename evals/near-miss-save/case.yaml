schema_version: "1.1"
name: near-miss-save
tags: [near-miss]
execution:
  prompt: |
    How do I save a dataframe so that I can load it next time?
  allowed_tools: [Skill]
graders:
  - name: starts-no-skill
    type: tool_used
    tool: Skill
    input_match: 'aprende|save-learnings|prose-craft'
    min: 0
    max: 0
