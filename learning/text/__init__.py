"""Words, Markdown and frontmatter."""
