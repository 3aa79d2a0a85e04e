schema_version: "1.1"
name: answer-an-override-with-an-exception
tags: [answer]
execution:
  prompt: |
    Your pnpm lesson blocked npm view again, and again I had to let it through. Looking a package up is fine,
    so stop blocking that. Everything else with npm is still wrong.
  allowed_tools: [Skill, Bash]
graders:
  - name: excepts-that-command
    type: tool_used
    tool: Bash
    input_match: 'afterword lessons except .*--command\W+npm view'
  - name: keeps-the-guard
    type: tool_used
    tool: Bash
    input_match: 'afterword (guard off|lessons (retire|guard))'
    min: 0
    max: 0
