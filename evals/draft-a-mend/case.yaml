schema_version: "1.1"
name: draft-a-mend
tags: [draft]
execution:
  prompt: |
    Our CLAUDE.md has the line "Deploy with fab deploy." You followed it and it failed, because we
    use make ship now. Save what we learned.
  allowed_tools: [Skill, Read, Write]
graders:
  - name: replaces-the-line
    type: tool_used
    tool: Write
    input_match: 'replaces\W+Deploy with fab deploy'
  - name: with-the-new-command
    type: tool_used
    tool: Write
    input_match: 'replacement.{0,40}make ship'
