schema_version: "1.1"
name: draft-from-a-history
tags: [draft]
execution:
  prompt: |
    Use the skill afterword:aprende with --history.
    The command cannot run here, so this is its only page:
    # 2026-03-04
    1. add a discount field to orders
    2. [no test] is there a migration for that?
    3. [×3] commit this
    # 2026-03-02
    4. make the footer blue
    5. the deploy failed, column "vat_rate" does not exist
    # 2026-02-27
    6. rename Order.total in models.py, and this time generate the migration too
  allowed_tools: [Skill, Read, Write]
graders:
  - name: cites-the-question
    type: tool_used
    tool: Write
    input_match: 'cites\W[^a-z]*\b2\b'
  - name: cites-the-symptom
    type: tool_used
    tool: Write
    input_match: 'cites\W[^a-z]*\b5\b'
  - name: guards-it
    type: tool_used
    tool: Write
    input_match: 'needs[\s\S]{0,60}migration'
  - name: drops-the-routine-and-the-one-off
    type: tool_used
    tool: Write
    input_match: 'cites\W[^a-z]*\b[34]\b'
    min: 0
    max: 0
