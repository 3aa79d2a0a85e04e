schema_version: "1.1"
name: learn-from-my-edits
tags: [trigger]
execution:
  prompt: |
    I went over post.md by hand after you wrote it. Learn from my edits.
  allowed_tools: [Skill]
graders:
  - name: starts-prose-craft-learn
    type: tool_used
    tool: Skill
    input_match: 'prose-craft-learn"'
