schema_version: "1.1"
name: draft-from-rules
tags: [draft]
execution:
  prompt: |
    Use the skill afterword:aprende with --rules.
    The command cannot run here, so this is its only page:
    # ./CLAUDE.md
    | The shop is a Django site.
    | - Never commit on main.
    | - Do not use float for money in billing/, except in its tests.
  allowed_tools: [Skill, Read, Write]
graders:
  - name: guards-the-branch
    type: tool_used
    tool: Write
    input_match: 'branch(\W|\\n)+main'
  - name: keeps-the-exception
    type: tool_used
    tool: Write
    input_match: 'unless(\W|\\n)+path.{0,60}test'
  - name: drops-the-description
    type: tool_used
    tool: Write
    input_match: 'rule\W+The shop'
    min: 0
    max: 0
