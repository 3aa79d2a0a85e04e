"""The names that hosts give to a project's files. Paths are from its top, with `/` between their parts.

Learnings are kept in Claude Code's layout whichever host saves them, since that one loads them by itself.
"""

OWN_FOLDER = ".claude"  # it also holds `agents` and `skills`
RULES_FOLDER = f"{OWN_FOLDER}/rules"
COMMANDS_FOLDER = f"{OWN_FOLDER}/commands"

INSTRUCTIONS = "CLAUDE.md"
NESTED_INSTRUCTIONS = f"{OWN_FOLDER}/{INSTRUCTIONS}"
LOCAL_INSTRUCTIONS = "CLAUDE.local.md"  # one person's, and not committed
INSTRUCTION_FILES = (INSTRUCTIONS, NESTED_INSTRUCTIONS, LOCAL_INSTRUCTIONS)

# The other hosts read these.
AGENTS = "AGENTS.md"
OVERRIDE = "AGENTS.override.md"
