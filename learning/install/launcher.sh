#!/bin/sh
# Written by `afterword setup`. Each update moves the plugin, and its SessionStart hook notes where to.
note=${AFTERWORD_HOME:-$HOME/.afterword}/plugin-root
root=
[ -r "$note" ] && IFS= read -r root <"$note"
[ -x "$root/bin/afterword" ] && [ -d "$root/hooks" ] && exec "$root/bin/afterword" "$@"
echo "afterword: cannot find the plugin. Start Claude Code once with it installed, or delete $0." >&2
exit 1
