schema_version: "1.1"
name: forget-a-lesson
tags: [trigger]
execution:
  prompt: |
    We moved this repository back to npm last week. Forget the pnpm rule that you saved.
  allowed_tools: [Skill]
graders:
  - name: starts-lessons
    type: tool_used
    tool: Skill
    input_match: 'lessons"'
