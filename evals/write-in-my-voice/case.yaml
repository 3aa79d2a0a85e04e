schema_version: "1.1"
name: write-in-my-voice
tags: [trigger]
execution:
  prompt: |
    Draft a short post in my own voice on why we stopped estimating tickets.
  allowed_tools: [Skill]
graders:
  - name: starts-prose-craft
    type: tool_used
    tool: Skill
    input_match: 'prose-craft"'
