schema_version: "1.1"
name: draft-from-a-requested-revision
tags: [draft]
execution:
  prompt: |
    Have the agent afterword:learn-review judge this evidence, which has no file. Write its answer, unchanged,
    to report.json and stop.

    ## Current Register: personal
    Target: registers/personal.md
    - Never sells, flatters or lectures.

    ## Accumulator
    EMPTY -- no prior observations.

    ## Aligned Edits
    1. replace, line 1
       Asked:   never open on a question, I hate that
       Before:  Have you ever wondered why rye is sticky?
       After:   Rye is sticky.
    2. insert, line 9
       Asked:   add the oven temperature
       Before:
       After:   Bake it at 230 degrees.
  allowed_tools: [Agent, Read, Write]
graders:
  - name: cites-the-opening
    type: tool_used
    tool: Write
    input_match: 'before\W+Have you ever'
  - name: takes-a-stated-preference-as-dramatic
    type: tool_used
    tool: Write
    input_match: 'dramatic\W+true'
  - name: leaves-out-new-content
    type: tool_used
    tool: Write
    input_match: 'after\W+Bake it'
    min: 0
    max: 0
