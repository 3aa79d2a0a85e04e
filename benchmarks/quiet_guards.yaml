# The histories' guards, rewritten by a model with `check`, `min_lines` and `prompt`, and not revised after scoring.
# It was given each theme's first telling and its guard. A theme that is not here keeps the guard that it had.
p1-add-tests: &with_a_test {at: finish, changed: "*.go", min_lines: 20, needs: {changed: "*_test.go"}, action: deny}
p2-add-tests: *with_a_test
p3-add-tests: *with_a_test
p1-tests-pass: {at: finish, changed: "*.go", check: "mise run test:ci", action: deny}
p3-tests-pass: &tested {at: finish, changed: "*.go", check: mise run test, action: deny}
p6-checks-pass: *tested
p1-lint-clean: &linted {at: finish, changed: "*.go", check: mise run lint, action: deny}
p3-lint-clean: *linted
p4-lint-clean: *linted
p2-lint-clean: {command: [git commit, git push], changed: "*.go", check: mise run lint, action: deny}
p2-tests-pass: {command: git push, changed: "*.go", check: "mise run test:ci", action: deny}
p2-no-broken-commits: {command: git commit, changed: "*.go", check: go build ./..., action: deny}
p1-meaningful-commits: {at: finish, changed: "*", min_lines: 50, needs: {ran: git commit}, action: deny}
p1-update-docs:
  {at: finish, changed: "**/cli/strategy/**", min_lines: 50, needs: {changed: [CLAUDE.md, README.md, "docs/**"]}, action: deny}
p5-update-docs: {at: finish, changed: "*.go", min_lines: 50, needs: {changed: "*.md"}, action: deny}
p1-codex-review: {at: finish, changed: "*.go", min_lines: 200, needs: {ran: codex}, action: deny}
p1-run-simplify:
  {at: finish, changed: "*.go", min_lines: 200, needs: {tool: ["Agent(*simplif*)", "Skill(*simplif*)"]}, action: remind}
p1-new-branch: &off_main {path: "*", branch: main, unless: {prompt: [on main, to main]}, action: deny}
p2-branch-first: *off_main
p5-branch-commit-review: {command: git commit, branch: main, unless: {prompt: [on main, to main]}, action: deny}
p2-merge-from-parent:
  command: [git rebase origin/main, git merge origin/main, git rebase main, git merge main]
  needs: {ran: gh pr view}
  unless: {prompt: main}
  action: deny
p1-no-pr-replies:
  {command: [gh api, gh pr comment], text: [/replies, --body], unless: {prompt: [reply, respond]}, action: deny}
p4-no-slow-tests:
  {command: ["mise run test:ci", "mise run test:integration"], unless: {prompt: ["test:ci", integration]}, action: deny}
p2-no-amend: {command: git commit --amend, unless: {prompt: amend}, action: deny}
p1-short-pr-description: [{prompt: PR description, action: tell}, {command: gh pr create, action: tell}]
p1-short-changelog: {prompt: [changelog, change log], action: tell}
p5-validate-feedback: {prompt: REVIEW.md, action: tell}
