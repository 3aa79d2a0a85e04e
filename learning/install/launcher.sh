#!/bin/sh
# Written by `afterword setup`. Each update moves the plugin, and its SessionStart hook notes where to.
user=$HOME
[ "${OS:-}" = Windows_NT ] && user=${USERPROFILE:-$HOME}
note=${AFTERWORD_HOME:-$user/.afterword}/plugin-root
case $note in "~/"*) note=$user${note#?} ;; esac
root=
[ -r "$note" ] && IFS= read -r root <"$note"
[ -x "$root/bin/afterword" ] && [ -d "$root/hooks" ] && exec "$root/bin/afterword" "$@"
echo "afterword: cannot find the plugin. Start Claude Code once with it installed, or delete $0." >&2
exit 1
