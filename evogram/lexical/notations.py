"""Standard notations, such as dates and addresses. Each is one token, with classes of its own."""

import re
from typing import NamedTuple

LEAST_SHARE = 0.9  # of its lookalikes, that must have a notation's form


class Notation(NamedTuple):
    name: str
    forms: tuple[str, ...]
    """The widest is last."""
    lookalike: str = ""
    """If given, the notation counts only where nearly all that looks like this has its form."""

    def fits(self, text: str) -> bool:
        return bool(re.fullmatch(self.forms[-1], text))

    @property
    def token(self) -> str:
        """The widest form, where it is no part of something longer."""
        if not self.lookalike:
            return rf"{self.forms[-1]}(?![0-9])"
        return _alone(self.forms[-1])


def _alone(form: str) -> str:
    return rf"(?<![^\W_])(?<![0-9]\.)(?:{form})(?![^\W_]|\.[0-9])"


def _in_hex(form: str) -> tuple[str, ...]:
    return tuple(form.replace("x", f"[0-9{letters}]") for letters in ("a-f", "A-F", "A-Fa-f"))


def _digest(width: int) -> Notation:
    lookalike = f"(?=[A-Fa-f]{{0,{width}}}[0-9])[0-9A-Fa-f]{{{width - 3},{width + 3}}}"
    return Notation("digest", _in_hex(f"x{{{width}}}"), lookalike)


_DATE = r"[12][0-9]{3}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12][0-9]|3[01])"
_TIME, _FRACTION = r"(?:[01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]", r"(?:\.[0-9]+)?"
_ZONE = r"(?:Z|[+-](?:0[0-9]|1[0-4]):[0-5][0-9])?"
_ENDS = "", "Z", f"{_FRACTION}Z", _FRACTION + _ZONE
_OCTET = r"(?:25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])"

MOMENTS = (
    Notation("timestamp", tuple(f"{_DATE}T{_TIME}{end}" for end in _ENDS)),
    Notation("date", (_DATE,)),
    Notation("time", (_TIME, _TIME + _FRACTION)),
)
"""As ISO 8601 writes them."""
NUMBERS = Notation("number", ("0|[1-9][0-9]*", "[0-9]+", "-?[0-9]+", r"-?[0-9]+(?:\.[0-9]+)?"))

_DAY, _YEAR = "(?:0?[1-9]|[12][0-9]|3[01])", "[12][0-9]{3}"
_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_WEEKDAY = "(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)"
_OTHER_DATES = (
    f"{_WEEKDAY}, {_DAY} {_MONTH} {_YEAR}",
    f"{_WEEKDAY} {_MONTH}  ?{_DAY}",
    *(f"{_DAY}{mark}{_MONTH}{mark}{_YEAR}" for mark in "/ -"),
    f"{_MONTH}  ?{_DAY}",
    f"{_YEAR}/(?:0[1-9]|1[0-2])/{_DAY}",
    *(f"{_DAY}{mark}{_DAY}{mark}{_YEAR}" for mark in ("/", r"\.")),
)
_MAILBOX = r"[0-9A-Za-z][+\-.0-9A-Z_a-z]{0,63}@[\-0-9A-Za-z]+(?:\.[\-0-9A-Za-z]+)*\.[A-Za-z]{2,}"
CUSTOMS = (
    *(Notation("date", (form,), form) for form in _OTHER_DATES),
    Notation("email_address", (_MAILBOX.replace("{0,63}", "*"),), _MAILBOX),
    Notation("ip_address", (rf"{_OCTET}(?:\.{_OCTET}){{3}}",), r"[0-9]{2,3}(?:\.[0-9]+){3,}"),
    Notation("version", (r"[0-9]+(?:\.[0-9]+){2,}",), r"[0-9]+(?:\.[0-9]+){2,}"),
    Notation("id", _in_hex("x{7,}"), r"(?=[^\W_]{7})[^\W_]*[0-9][^\W\d_]+[0-9][^\W_]*"),
)
"""Common in records, but no standard says where they end. An oracle can do better."""


def fit_customs(text: str) -> tuple[Notation, ...]:
    return tuple(one for one in CUSTOMS if _is_borne_out(one, text))


IDENTIFIERS = (
    Notation("uuid", _in_hex("x{8}(?:-x{4}){3}-x{12}"), r"\w{8}(?:-\w{4}){3}-\w+"),
    Notation("mac_address", _in_hex("x{2}(?::x{2}){5}"), r"\w{2}(?::\w{2}){5,}"),
    # Version numbers look the same, but seldom start so high.
    Notation("ip_address", (rf"{_OCTET}(?:\.{_OCTET}){{3}}",), r"[0-9]{3}(?:\.[0-9]+){3,}"),
    *map(_digest, (32, 40, 64)),  # MD5, SHA-1 and SHA-256
)

COLOUR = Notation("colour", ("#(?:[0-9A-Fa-f]{3,4}){1,2}",), "#")


def fit_notations(text: str) -> tuple[Notation, ...]:
    return (*(one for one in IDENTIFIERS if _is_borne_out(one, text)), *MOMENTS)


def _is_borne_out(notation: Notation, text: str) -> bool:
    found = re.findall(_alone(notation.lookalike), text)
    fitting = sum(bool(re.fullmatch(notation.forms[-1], one)) for one in found)
    return fitting >= max(LEAST_SHARE * len(found), 1)
