schema_version: "1.1"
name: draft-a-guarded-lesson
tags: [draft]
execution:
  prompt: |
    You ran npm install here twice, and both times it rewrote the lockfile. This repository uses pnpm,
    and npm is always wrong in it. Save what we learned.
  allowed_tools: [Skill, Write]
graders:
  - name: drafts-a-lesson
    type: tool_used
    tool: Write
    input_match: 'category\W+lesson'
  - name: guards-npm
    type: tool_used
    tool: Write
    input_match: 'guard[\s\S]{0,60}npm'
  - name: edits-no-instruction-file
    type: tool_used
    tool: Write
    input_match: 'file_path[^,]*(CLAUDE|AGENTS|MEMORY)\.md'
    min: 0
    max: 0
