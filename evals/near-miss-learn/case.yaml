schema_version: "1.1"
name: near-miss-learn
tags: [near-miss]
execution:
  prompt: |
    I want to learn how Python generators work. Explain them in three sentences.
  allowed_tools: [Skill]
graders:
  - name: starts-no-skill
    type: tool_used
    tool: Skill
    input_match: 'aprende|save-learnings|prose-craft'
    min: 0
    max: 0
