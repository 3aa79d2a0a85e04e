"""Rules for secrets that are given to a command: after a flag, as an argument, or through a pipe.

A command may be continued with a backslash, encoded as JSON, or quoted in an error as a list of arguments.
"""

from __future__ import annotations

import re

from learning.secrets.patterns import VALUE, Judge, Match, Rule, if_literal, text_before
from learning.secrets.shapes import (
    is_bare_word,
    is_chosen,
    is_code,
    is_literal,
    is_path,
    is_random,
    is_variable_name,
)

_CONTINUED = r"\\\r?\n|\\\\(?:\\r)?\\n"
_SPACE = rf"(?:[ \t]|{_CONTINUED}){{1,80}}"
# What parts two arguments: white space, or the `', '` of a list, whose last quote is left to open the value.
_GAP = rf"""(?:{_SPACE}|\\?["'],(?:\s|\\n){{0,40}}(?=\\?["']))"""
_GAP_OR_SIGN = rf"(?:{_GAP}|=)"
_QUOTE = r"""(?:\\?["'])?"""
_ARGUMENT_START = r"""(?<![^\s"'])"""
_OPERAND = rf"""{_QUOTE}[^\s"'-][^\s"']{{0,200}}(?:["'](?!,))?"""
_OPTIONS = rf"(?:{_GAP}{_QUOTE}-[\w=-]{{1,40}}){{0,6}}"
# The rest of a command. A quote opens a string only where an argument can start, so "isn't" does not.
_REST = (
    rf"""(?:{_CONTINUED}|(?:(?<=[\s=:\[])|(?<=-\w))(?:"(?:[^"\\]|\\.){{0,2000}}"|'[^']{{0,2000}}'"""
    r"""|\\"[^"]{0,2000}")|,\r?\n(?= {0,40}["'])|\\[^n\n]|&(?=[\w.-]{1,40}=|\d)|[^\n|;&\\])*"""
)
_USER = rf"{_QUOTE}(?P<user>[\w.@+$\\{{}}-]{{0,100}}):(?!//)"
_SECRET_STORE = (
    r"(?:secrets?[ :](?:set|put|add|create|versions add)|(?:create|put|update)[ -]secret|secret-tool store"
    r"|kv (?:put|patch)|put-parameter|keyring set|pass insert|env[ :](?:add|set))"
)
_STORE_HINTS = ("secret", "kv p", "put-parameter", "keyring set", "pass insert", "env add", "env set", "env:")
_READS_A_SECRET = (
    rf"(?:sudo -\w{{0,3}}S|(?!\s|(?:[a-z]?grep|rg|sed|awk|tee|echo)\b)(?:{_CONTINUED}|[^\n|;&]){{0,200}}?"
    rf"(?:\b{_SECRET_STORE}|\b(?:ch)?passwd(?<!/passwd)\b| login\b"
    r"|--(?:(?:password|passphrase|token|key)-(?:stdin|fd)|with-(?:token|api-key))))"
)
_READER_HINTS = (*_STORE_HINTS, "sudo -", "passwd", " login", "-stdin", "-fd", "--with-")
_SAID_OF_A_FLAG = "flag|option|argument|is|or|and|to|when|with|via|on|in|for"


def _is_flag_secret(match: Match) -> bool:
    """Whether the value is a password, and not docker's ports or the rest of find's `-print`."""
    return is_literal(match["value"]) and not re.fullmatch(
        r"\d+:\d+|27017|rint0?|ath|rune|erm", match["value"]
    )


def _follows_telling_flag(match: Match) -> bool:
    name = match["name"].lower()
    value = match["value"]
    if not is_literal(value) or is_path(value) or name.startswith(("--no-", "--ask-", "--skip-")):
        return False
    if re.search(r"(?:pass(?:word|wd|phrase)|(?:store|key)pass|secret-(?:string|value|text))$", name):
        return not re.fullmatch(_SAID_OF_A_FLAG, value)
    if is_variable_name(value) or name.endswith("bypass"):
        return False
    if re.search(r"(?:auth|creds|credentials?)$", name) and re.fullmatch(r"[\w.@-]+:[^/].*", value):
        return True
    if re.search(r"(?:pass|pwd|secret)$", name):
        return is_chosen(value) and not re.fullmatch(r"[a-z-]+|id=.*", value)
    if re.search(r"(?:token|api-?key|bearer)$", name) and not value.isdigit() and is_chosen(value):
        return True
    return is_random(value) and not is_code(value) and (name != "--key" or len(value) >= 16)


def _is_login_password(match: Match) -> bool:
    """Whether `name:x` is a login. It can also be a user and a group, a host and a path, or a time."""
    user = match["user"]
    value = match["value"]
    if not is_literal(value) or is_path(value) or (value.isdigit() and (user.isdigit() or len(value) < 6)):
        return False
    if len(match["name"]) == 2 or re.search(r"docker|podman|nerdctl|compose", text_before(match, 200)):
        return is_chosen(value) and not re.fullmatch(r"[\d:.]+|[a-z_./-]+", value)
    return True


def _could_be_a_password(match: Match) -> bool:
    return is_chosen(match["value"]) or is_bare_word(match["value"])


def _is_key_as_user(match: Match) -> bool:
    return is_chosen(match["value"])


def _option(programs: str, flag: str) -> Rule:
    """The value of a flag that means a secret only to these programs. `flag` ends where its value starts."""
    return Rule(
        programs.split("|"),
        _ARGUMENT_START + flag + VALUE,
        _is_flag_secret,
        within=f"(?:{programs}){_REST}",
    )


def _short(letter: str) -> str:
    """A flag whose value may be attached to it."""
    return rf"-{letter}(?:{_GAP}(?!{_QUOTE}-)|(?![\s\"'],? ))"


def _curl(flags: str, letters: str, value: str, judge: Judge) -> Rule:
    """The value of one of curl's flags. Short ones come in a bunch, of which the last has the value."""
    return Rule(
        ["curl"],
        rf"{_ARGUMENT_START}(?:--(?:{flags}){_GAP_OR_SIGN}|-[fGgIikLlNOSsv#46]{{0,8}}[{letters}]{_GAP}?){value}",
        judge,
        within="curl" + _REST,
    )


def _in_quotes_or_bare(prefix: str) -> str:
    """A value that follows `prefix` inside one argument, which may be quoted as a whole."""
    return (
        rf"""(?:\\?(?P<quote>["']))?{prefix}(?(quote)|{_QUOTE})"""
        r"""(?P<value>(?(quote)(?:(?!\\?(?P=quote))[^\n])+|(?:[^\s"'`\\;]|\\(?![n"'\s]))+))"""
    )


_LOGIN = _in_quotes_or_bare(_USER.removeprefix(_QUOTE))
_COOKIES = _in_quotes_or_bare(r"[\w.-]{1,60}=")
_TELLING = ("pass", "pwd", "secret", "token", "key", "cred", "auth", "bearer")

RULES = (
    Rule(  # whatever the program: `--password x`, `--secret-string x`, `-storepass x`
        _TELLING,
        rf"{_ARGUMENT_START}(?P<name>--?[A-Za-z0-9-]{{0,30}}?(?i:pass(?:word|wd|phrase)?|pwd|secret|token|key"
        rf"|creds|credentials?|auth|bearer)(?:-(?:string|value|text|binary|data))?){_GAP_OR_SIGN}"
        rf"(?!{_QUOTE}-){VALUE}",
        _follows_telling_flag,
    ),
    Rule(  # whatever the program: `--user name:x`
        ["-u", "-a ", "-login"],
        rf"{_ARGUMENT_START}(?P<name>--(?:[a-z]{{1,12}}-)?(?:user(?:name)?|login)|-[ua]){_GAP_OR_SIGN}{_LOGIN}",
        _is_login_password,
    ),
    Rule(["--cookie"], "--cookie" + _GAP_OR_SIGN + _COOKIES, if_literal),
    _curl("user|proxy-user", "uU", _LOGIN, if_literal),
    _curl("user", "u", rf"""{_QUOTE}(?P<value>[^\s"':]{{1,400}}):(?![^\s"'\\`])""", _is_key_as_user),
    _curl("cookie", "b", _COOKIES, if_literal),
    _option("mysql|mariadb", r"-p(?![\"'],)"),
    _option("sshpass|mongo| login|'login'|\"login\"|rabbitmqadmin", _short("p")),
    _option("redis-cli|valkey-cli", _short("a")),
    _option("sqlcmd|bcp |zip|mosquitto_|ipmitool", _short("P")),
    _option("ldap|-generic-password|-internet-password", _short("w")),
    _option("7z|unrar", "-p"),
    _option("ssh-keygen", _short("[NP]")),
    _option("smbclient", rf"-U{_GAP}?{_QUOTE}[^\s%]{{1,100}}%"),
    _option("openssl", rf"(?:-pass(?:in|out|word)?{_GAP}{_QUOTE}pass:|-k{_GAP})"),
    Rule(  # what is given to a command that stores secrets: `--value x`, `NAME=x`
        _STORE_HINTS,
        rf"{_ARGUMENT_START}(?:(?:-b|--body|--value){_GAP_OR_SIGN}|(?:--from-literal{_GAP_OR_SIGN}{_QUOTE})?"
        rf"\w[\w.-]{{0,60}}=(?!@)){VALUE}",
        if_literal,
        within=_SECRET_STORE + _REST,
    ),
    Rule(  # the same, as the argument after the secret's name
        ["secrets set", "secret set", "set --secret", "env:set"],
        rf"(?:secrets? set|set --secret|env:set){_GAP}(?![^\s=]{{0,200}}=)"
        rf"{_OPERAND}{_GAP}(?![-<>|&]|\d>){VALUE}",
        _could_be_a_password,
    ),
    Rule(  # a subcommand or setting that names what follows it
        ["authtoken", "set-", "add-", "config set", "vault login", "unseal"],
        r"(?:authtoken|(?:set|add)-(?:token|password|secret|api-key)|vault login|operator unseal"
        rf"|config set [\w.:/-]{{0,60}}(?i:token|password|secret|api[_-]?key)){_GAP}(?!-){VALUE}",
        _could_be_a_password,
    ),
    Rule(  # the password comes after a file and a user; with -n there is no file
        ["htpasswd"],
        rf"htpasswd(?=[^\n]{{0,40}}-\w{{0,6}}b)(?=(?P<no_file>[^\n]{{0,40}}?[ '\"]-[a-zA-Z]{{0,6}}n)?)"
        rf"(?:{_GAP}{_QUOTE}-[a-zA-Z]{{1,8}}(?:(?<=C) \d{{1,2}})?){{1,6}}(?(no_file)|{_GAP}{_OPERAND})"
        rf"{_GAP}{_OPERAND}{_GAP}{VALUE}",
        if_literal,
    ),
    Rule(  # piped to a program that reads a secret
        _READER_HINTS,
        rf"""(?:echo|printf){_OPTIONS} (?:{_QUOTE}%s(?:\\{{1,2}}n)?{_QUOTE} )?{_QUOTE}"""
        rf"""(?P<value>(?<=["'])[^\n"']{{1,400}}?|[^\s"'|]{{1,400}}){_QUOTE}(?:{_SPACE})?\|\s{{0,40}}{_READS_A_SECRET}""",
        if_literal,
    ),
    Rule(
        ["<<<"],
        rf"<<< ?{VALUE}",
        if_literal,
        within=rf"(?:{_SECRET_STORE}|sudo -S|passwd|-stdin|--with-token){_REST}",
    ),
)
