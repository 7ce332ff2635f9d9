"""Takes secrets out of text. Every repeat is bounded or possessive, so time grows only with length."""

import re
from collections.abc import Callable, Mapping
from typing import Any

REDACTED = "[redacted]"

_NAME = (
    r"(?:pass(?:word|wd|phrase|code)|[_-]pass|[_-]pwd|secrets?|token|credentials?|[_-]auth|[_-]dsn"
    r"|(?:api|access|account|secret|private|signing|encryption|license|master|client|app)[_-]?key(?:_base)?"
    r"|(?-i:_KEY))"
)
# A value that only points at a secret, such as $TOKEN, stays. So does one that is redacted already.
_VALUE = (
    r"""(?!\\?["']?(?:\$[A-Z_{(]|\[redacted]))"""
    r"""(?:\\"(?P<escaped>[^"\\\n]++)|"(?P<double>(?>(?:[^"\\\n]|\\.)+))|'(?P<single>[^'\n]++)"""
    r"""|(?P<bare>[^\s"'\\=\[{(][^\s"'\\&;]*+))"""
)
_LEADS = (
    rf"""{_NAME}\\?["']?]?[ \t]{{0,40}}(?::=|=>|[:=])[ \t]{{0,40}}""",
    rf"--[a-z-]{{0,30}}?{_NAME} {{1,4}}(?!-)",
    r"(?:_access_key|_token|_secret|:_authtoken|\bsshpass -p|\blogin[^\n|;&]{0,80}? -p) (?=\S{6})",
    r"\b(?:mysql|mysqldump|mysqladmin|mariadb)\b[^\n|;&]{0,200}? (?-i:-p)",
    r"\bredis-cli\b[^\n|;&]{0,200}? -a ",
    r"""\bcurl\b[^\n|;&]{0,200}? (?:-u|--user)[ =]?["']?[^\s:]{0,100}:""",
    r"""authorization\\?["']?[:=] {0,4}\\?["']?(?:bearer|basic|token|bot) """,
    r"\bbearer (?=[\w.~+/-]{16})",
    r"[?&](?:key|sig|signature|x-amz-signature|auth)=",
    r"\b(?:password|passphrase|passcode) is ",
)
_TOKENS = (
    r"(?:sk|rk)[-_][\w-]{20,}+",
    r"(?:gh[pousr]_|github_pat_|glpat-|hf_|npm_|pypi-|dop_v1_|shpat_|whsec_"
    r"|gsk_|xai-)(?=[\w-]{0,40}?[A-Z\d])[\w-]{20,}+",
    r"(?:xox[a-z]|xapp)-[\w-]{10,}+",
    r"(?:AKIA|ASIA)[A-Z\d]{16}",
    r"(?:AIza|ya29\.|GOCSPX-)[\w-]{20,}+",
    r"SG\.[\w-]{16,}+\.[\w-]{16,}+",
    r"eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+",
)
_WHOLE = re.compile(
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?>(?:[\w+/=\s\\:,]"
    r"|-(?!----))*)(?:-----END [A-Z ]{1,50}-----)?"
    rf"|(?:(?<![\w-])|(?<=\\n))(?:{'|'.join(_TOKENS)})"
    r"|(?<=hooks\.slack\.com/services/)[\w/]++"
)
_IN_PLACE = (
    re.compile(r"""://[^\s:/@"']{0,200}+:(?!\$)(?P<password>[^\s/"']{1,300})@"""),
    re.compile(r"""(?i)\bcookie: (?P<cookie>[^\s="']{1,100}+=[^\n"'\\]++)"""),
    re.compile(f"(?i)(?:{'|'.join(_LEADS)}){_VALUE}"),
)
_SECRET_KEY = re.compile(rf"(?i)(?:{_NAME}|authorization|cookie)$")


def redact(text: str, hide: Callable[[str], str] = lambda _: REDACTED) -> str:
    """Replace keys, tokens and passwords, known by their shape or by the name in front of them."""
    text = _WHOLE.sub(lambda match: hide(match[0]), text)
    for pattern in _IN_PLACE:
        text = pattern.sub(lambda match: _without_value(match, hide), text)
    return text


def redact_data(value: Any) -> Any:
    """Redact parsed JSON, where a key such as "password" also marks its value."""
    if isinstance(value, Mapping):
        return {
            redact(str(key)): REDACTED if item and _SECRET_KEY.search(str(key)) else redact_data(item)
            for key, item in value.items()
        }
    if isinstance(value, list | tuple):
        return [redact_data(item) for item in value]
    return value if isinstance(value, int | float | None) else redact(str(value))


def _without_value(match: re.Match[str], hide: Callable[[str], str]) -> str:
    start, end = match.span(match.lastgroup or 0)
    text = match.string
    return text[match.start() : start] + hide(text[start:end]) + text[end : match.end()]
