schema_version: "1.1"
name: aprende-in-english
tags: [trigger]
execution:
  prompt: |
    The build only works with Node 20 here, which cost us an hour. Remember this for next time.
  allowed_tools: [Skill]
graders:
  - name: starts-aprende
    type: tool_used
    tool: Skill
    input_match: 'aprende"'
