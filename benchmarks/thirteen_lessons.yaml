# One person's lessons, model-written, with which the hooks are timed.
- title: A change to Go code comes with a test
  avoid: Write or update a test for each change in behaviour, before you finish.
  guard: {at: finish, changed: "*.go", needs: {changed: "*_test.go"}, action: deny}
  applies_when: [fix this bug, implement the feature, add a flag, change the behaviour, patch the command]
- title: Leave the code formatted and linted
  avoid: Run the linter after your last edit, and mend what it reports.
  guard:
    - {at: finish, changed: "*.go", needs: {ran: [mise run lint, golangci-lint run]}, action: deny}
    - {command: git push, changed: "*.go", needs: {ran: [mise run fmt, gofmt]}, action: deny}
  applies_when: [the linter is red, CI is failing, formatting error, get it ready to merge, fix the build]
- title: Open pull requests as drafts
  avoid: Pass --draft, and mark it ready only when asked.
  guard: {command: gh pr create, unless: {command: gh pr create --draft}, action: deny}
  applies_when: [open a PR, create a pull request, raise a PR for this, push and make a PR, put it up for review]
- title: File tracker issues under the team's project
  avoid: Set the team's current project on every issue that you create.
  guard: {tool: "mcp__*__create_issue", action: tell}
  applies_when: [create an issue, log this as a bug, file a ticket, make a follow-up issue, track this for later]
- title: Answer each review comment in its thread, with the fixing commit
  avoid: Reply to the comment itself, and name the commit that deals with it.
  guard:
    - {command: gh pr comment, action: remind}
    - {command: gh api, text: /comments, action: tell}
  applies_when: [go through the PR comments, answer the reviewers, new review feedback, reply to the comments, address the review]
- title: Look for an existing helper before writing one
  avoid: Search for code that already does it, and share it instead of copying it.
  guard: {at: finish, changed: "*.go", unless: {path: "*_test.go"}, action: tell}
  applies_when: [write a helper, add a function, implement the plan, refactor this, is this duplicated]
- title: Keep plans and designs out of git
  avoid: Leave working documents uncommitted.
  guard: {command: git add, path: "docs/plans/**", action: deny}
  applies_when: [write the design, draft a plan, save the plan, brainstorm this, write up the approach]
- title: Fetch every page of review comments
  avoid: Pass --paginate when you list the comments of a pull request.
  guard: {command: gh api, text: /comments, unless: {text: [--paginate, /comments/, body=]}, action: remind}
  applies_when: [check the PR comments, any new comments, list the review feedback, what did the bot say, unresolved threads]
- title: Prefer named types to string and any
  avoid: Use the codebase's own types for ids and structured data.
  guard: {path: "*.go", text: ["ID string", "map[string]any", "interface{}"], action: remind}
  applies_when: [add a parameter, change the signature, pass the id through, define a struct, parse the JSON]
- title: Use the language server when reviewing code
  avoid: Follow definitions and references with the LSP tool.
  guard: {command: gh pr diff, needs: {tool: LSP}, action: tell}
  applies_when: [review this PR, do a code review, look over the branch, check their changes, review it with me]
- title: Do larger work and its review in subagents
  avoid: Hand implementation and review to subagents, to keep the main context small.
  applies_when: [go ahead with the implementation, carry out the plan, start on the tasks, work through the list, build it]
- title: Do not amend commits
  avoid: Make a new commit, since amending loses the trailer that the project's tools need.
  guard: {command: git commit --amend, action: deny}
  applies_when: [fix the last commit, squash it in, reword the commit, force push, tidy the history]
- title: Make a branch before editing
  avoid: Start a branch before the first edit.
  guard: {path: "*.go", branch: main, action: deny}
  applies_when: [make a quick patch, start on this issue, small fix, pick up the ticket, new piece of work]
