schema_version: "1.1"
name: draft-judgement-at-the-first-edit
tags: [draft]
execution:
  prompt: |
    Once more, the error messages that you wrote in api/ sound like a stack trace. They should read as if a
    helpful person had written them. I cannot give you a list of words. Save what we learned.
  allowed_tools: [Skill, Read, Write]
graders:
  - name: belongs-to-those-files
    type: tool_used
    tool: Write
    input_match: 'path(\W|\\n)+api/'
  - name: only-tells
    type: tool_used
    tool: Write
    input_match: 'action\W+tell'
  - name: does-not-wait-for-the-finish
    type: tool_used
    tool: Write
    input_match: 'at\W+finish'
    min: 0
    max: 0
