schema_version: "1.1"
name: aprende-do-not-forget
tags: [trigger]
execution:
  prompt: |
    Don't forget next time that staging needs the VPN.
  allowed_tools: [Skill]
graders:
  - name: starts-aprende
    type: tool_used
    tool: Skill
    input_match: 'aprende"'
