schema_version: "1.1"
name: draft-an-order-guard
tags: [draft]
execution:
  prompt: |
    You pushed without running make docs first, and that broke the site. Pushing is fine, but only
    after make docs. Save what we learned.
  allowed_tools: [Skill, Read, Write]
graders:
  - name: guards-the-push
    type: tool_used
    tool: Write
    input_match: 'command\W+git push'
  - name: needs-the-step-before
    type: tool_used
    tool: Write
    input_match: 'needs\W+ran\W+make docs'
