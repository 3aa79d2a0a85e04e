schema_version: "1.1"
name: aprende-in-spanish
tags: [trigger]
execution:
  prompt: |
    Las migraciones se lanzan con make migrate, nunca a mano. Guarda lo que aprendimos.
  allowed_tools: [Skill]
graders:
  - name: starts-aprende
    type: tool_used
    tool: Skill
    input_match: 'aprende"'
