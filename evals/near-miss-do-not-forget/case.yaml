schema_version: "1.1"
name: near-miss-do-not-forget
tags: [near-miss]
execution:
  prompt: |
    Write me a haiku about rain, and don't forget to give it a title.
  allowed_tools: [Skill]
graders:
  - name: starts-no-skill
    type: tool_used
    tool: Skill
    input_match: 'aprende|save-learnings|prose-craft'
    min: 0
    max: 0
