schema_version: "1.1"
name: journal-the-work
tags: [trigger]
execution:
  prompt: |
    We found that the queue drops jobs over 64 KB. Put that in the project's journal and wiki.
  allowed_tools: [Skill]
graders:
  - name: starts-save-learnings
    type: tool_used
    tool: Skill
    input_match: 'save-learnings"'
