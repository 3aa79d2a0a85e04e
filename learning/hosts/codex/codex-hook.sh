# Written by `afterword setup`, and read by each of afterword's hooks in Codex. Their own text never
# changes, since Codex would ask for the user's trust again, so this finds the plugin after each update.
export AFTERWORD_HOST=codex {settings}
# Codex may have been started from a conversation in Claude Code.
unset CLAUDECODE CLAUDE_CODE_SESSION_ID CLAUDE_PLUGIN_ROOT CLAUDE_PROJECT_DIR
root=
[ -r "$AFTERWORD_HOME/plugin-root" ] && IFS= read -r root <"$AFTERWORD_HOME/plugin-root"
if [ -r "$root/hooks/launch" ]; then
    set -- "$1" "$root/hooks"
    . "$2/launch"
elif [ "$1" = SessionStart ]; then
    echo '{"systemMessage": "afterword is idle: it cannot find its plugin. Run bin/afterword setup where it is now, or start Claude Code if that installed it."}'
fi
