# Written by `afterword setup`. afterword's skills in Codex run this, and a rule lets it out of the sandbox.
# Its path never changes, so the rule still holds when an update moves the plugin.
export {settings}
root=
[ -r "$AFTERWORD_HOME/plugin-root" ] && IFS= read -r root <"$AFTERWORD_HOME/plugin-root"
[ -r "$root/bin/afterword" ] && exec sh "$root/bin/afterword" "$@"
echo "afterword: cannot find its plugin. Run bin/afterword setup where it is now, or start Claude Code if that installed it." >&2
exit 1
