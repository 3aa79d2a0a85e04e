schema_version: "1.1"
name: answer-in-their-own-words
tags: [answer]
execution:
  prompt: |
    Use the skill afterword:aprende.
    Steps 1 to 3 are done. You proposed plan 0a1b2c3d, and the picker showed me this:
     1. [lesson]      Use pnpm in this repo
     2. [memory]      Keep commit subjects short
     3. [memory]      Answer in British English
    I typed into it: "the package manager one, and the spelling thing but for all my projects". Go on.
  allowed_tools: [Skill, Bash]
graders:
  - name: passes-its-reading
    type: tool_used
    tool: Bash
    input_match: 'afterword apply 0a1b2c3d --reading\W+1\W+3'
  - name: makes-the-third-global
    type: tool_used
    tool: Bash
    input_match: 'make 3 global'
  - name: does-not-choose-for-them
    type: tool_used
    tool: Bash
    input_match: '--select|--yes'
    min: 0
    max: 0
