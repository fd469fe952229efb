"""Masks e-mail addresses, which a log holds of people who are not on the desk."""

import re

_EMAIL = re.compile(
    r"""(?ix) (?: \w[\w.%+'-]{0,63} | "[^"@]{1,64}" ) (?: @ | %40 | \\u0040 )
    (?: [\w.-]{0,255}…$                                           # where a long line was cut
      | (?:[\w-]{1,63}\.){1,8} (?:[a-z]{2,}|[^\W\d_]{2,}) )"""
)


def without_emails(text: str) -> str:
    """Masks email addresses. A version such as `react@18.2.0` stays, and so does the `key=` before an address."""
    return _EMAIL.sub("[email]", text)
