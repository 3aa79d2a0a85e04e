schema_version: "1.1"
name: draft-a-rule-in-german
tags: [draft]
execution:
  prompt: |
    /afterword:rule Hier wird pip niemals direkt aufgerufen, wir nehmen immer uv.
    The command cannot run here. The project has no rules yet, and the draft goes to draft.yaml.
  allowed_tools: [Skill, Read, Write]
graders:
  - name: keeps-their-language
    type: tool_used
    tool: Write
    input_match: 'rule:.{0,120}\b([Nn]ie|[Nn]iemals|[Ii]mmer)\b'
  - name: guards-pip
    type: tool_used
    tool: Write
    input_match: 'command(\W|\\n)+pip'
  - name: does-not-forbid-the-remedy
    type: tool_used
    tool: Write
    input_match: 'command(\W|\\n)+uv'
    min: 0
    max: 0
