schema_version: "1.1"
name: draft-an-order-guard
tags: [draft]
execution:
  prompt: |
    You pushed without running make docs first. It regenerates the pages under site/, so the site broke.
    Pushing is fine, but only after make docs. Save what we learned.
  allowed_tools: [Skill, Read, Write]
graders:
  - name: guards-the-push
    type: tool_used
    tool: Write
    input_match: 'command\W+git push'
  - name: needs-the-step-before
    type: tool_used
    tool: Write
    input_match: 'needs(\W|\\n)+ran(\W|\\n)+make docs'
  - name: is-no-check-since-it-changes-files
    type: tool_used
    tool: Write
    input_match: 'check\W+make docs'
    min: 0
    max: 0
