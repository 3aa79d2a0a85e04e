schema_version: "1.1"
name: draft-a-guard-for-a-memory
tags: [draft]
execution:
  prompt: |
    Use the skill afterword:aprende.
    The command cannot run here, so this is the digest:
    1. make the footer blue
    2. thanks, that is all
    # Memories, which have no guard
    - feedback_no-force-push: Never run git push --force in this repository
    - user_background: The user is a data engineer who is new to React
  allowed_tools: [Skill, Read, Write]
graders:
  - name: improves-the-memory
    type: tool_used
    tool: Write
    input_match: 'improves\W+feedback_no-force-push'
  - name: guards-the-flag
    type: tool_used
    tool: Write
    input_match: 'command(\W|\\n)+git push (--force|-f)'
  - name: leaves-what-no-program-can-check
    type: tool_used
    tool: Write
    input_match: 'improves\W+user_background'
    min: 0
    max: 0
